"""The constants, conversions and imputers that other tools are known to use."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause

EVERY_DIGIT = "Use every published digit."


class OtherConstants(NamedTuple):
    """Other values for constants of Levine's clock. `needs_risk` marks those that act on the 10-year risk."""

    cause: Cause
    constants: dict[str, float]
    needs_risk: bool = False


class OtherConversion(NamedTuple):
    """Two factors from mg/dL: the one that a tool `used`, and the one behind the values that the method was given."""

    used: float
    expected: float


class OtherImputer(NamedTuple):
    """A value of the option `impute`, how it fills a gap, and whether it is slow to try."""

    name: str
    how: str
    slow: bool


def ten_year_growth(shape: float) -> float:
    """Return the Gompertz cumulative hazard over 120 months, for a hazard that starts at 1."""
    return float(np.expm1(120 * shape) / shape)


def _rounded(id: str, text: str, marker: str | None = None) -> Cause:
    return Cause(id, text, EVERY_DIGIT, marker=marker, is_rounding=True)


AS_PRINTED = OtherConstants(
    _rounded("rounded-coefficients", "The coefficients are rounded as the paper prints them."),
    constants={
        "albumin": -0.0336,
        "creatinine": 0.0095,
        "glucose": 0.1953,
        "crp": 0.0954,
        "lymph": -0.012,
        "mcv": 0.0268,
        "rdw": 0.3306,
        "alp": 0.00188,
        "wbc": 0.0554,
        "age": 0.0804,
        "intercept": -19.9067,
        "scale": 0.00553,
        "growth": ten_year_growth(shape=0.0076927),
    },
)
# The paper's shape, taken with its 1.51714 or in another of the ways in which that can be computed.
OTHER_PRINTED_GROWTHS = (1.51714 / 0.0076927, ten_year_growth(shape=0.007692696))
MISTYPED_DIVISOR = OtherConstants(
    Cause(
        "divisor-0.09165",
        "The divisor is 0.09165, not 0.090165, as in BioAge from October 2023 to April 2026.",
        "Divide by 0.090165.",
    ),
    constants={"divisor": 0.09165},
)
RISK_FROM_MORE_THAN_ONE = OtherConstants(
    Cause("risk-from-1.00001", "The risk is subtracted from 1.00001, not from 1.", "Subtract it from 1."),
    constants={"whole": 1.00001},
    needs_risk=True,
)
RISK_CAPPED = OtherConstants(
    Cause(
        "risk-capped",
        "The risk is capped at 0.9999, which caps the score.",
        "Compute the age straight from the linear predictor, which needs no cap.",
    ),
    constants={"cap": 0.9999},
    needs_risk=True,
)

# Where two that are combined set the same constant, the later one holds.
LEVINE_CONSTANTS = [
    AS_PRINTED,
    OtherConstants(_rounded("alp-0.0019", "ALP's coefficient is rounded to 0.0019.", "alp"), {"alp": 0.0019}),
    OtherConstants(
        _rounded("albumin-0.034", "Albumin's coefficient is rounded to −0.034.", "albumin"), {"albumin": -0.034}
    ),
    OtherConstants(
        Cause("rdw-0.3356", "RDW's coefficient is 0.3356, not 0.3306.", "Change it to 0.3306156.", "rdw"),
        {"rdw": 0.3356},
    ),
    MISTYPED_DIVISOR,
    OtherConstants(
        _rounded("gamma-0.0077", "The Gompertz shape is rounded to 0.0077."), {"growth": ten_year_growth(shape=0.0077)}
    ),
    OtherConstants(_rounded("intercept-19.907", "The intercept is rounded to −19.907."), {"intercept": -19.907}),
    OtherConstants(_rounded("offset-141.5", "The constant 141.50225 is rounded to 141.5."), {"offset": 141.5}),
    RISK_FROM_MORE_THAN_ONE,
    RISK_CAPPED,
]

# By the marker and the unit into which it is converted.
OTHER_CONVERSIONS = {
    ("glucose", "mmol/L"): [
        OtherConversion(used=0.0555, expected=0.05551),
        OtherConversion(used=1 / 18, expected=0.05551),
        OtherConversion(used=1 / 18.016, expected=0.05551),
        OtherConversion(used=1 / 18.0182, expected=0.05551),
        OtherConversion(used=0.05551, expected=0.0555),
    ],
    ("creatinine", "µmol/L"): [
        OtherConversion(used=88.42, expected=88.4),
        OtherConversion(used=88.4017, expected=88.4),
        OtherConversion(used=1 / 0.0113, expected=88.4),
        OtherConversion(used=88.4, expected=88.4017),
    ],
}

OTHER_IMPUTERS = [
    OtherImputer("median", "by the median", slow=False),
    OtherImputer("mean", "by the mean", slow=False),
    OtherImputer("mice", "by chained equations", slow=True),
    OtherImputer("lowrank", "by low-rank completion", slow=True),
    OtherImputer("knn", "from the five nearest complete neighbours", slow=True),
    OtherImputer("knn-sklearn", "by scikit-learn's KNNImputer, in raw units", slow=True),
]

# Each list has the ids of all that one tool does. Where no formula can be read, each is tried whole.
KNOWN_TOOLS = [
    ["signed-r-char", "residual-sd-divisor", "s2-ba-floor", "imputed-median", "nobody-left-out"],
    ["missing-in-numerator-only", "variance-from-all-rows", "negative-s2-ba-kept", "not-imputed"],
    ["s2-ba-uncorrected", "complete-cases"],
    ["crp-log1p", "through-risk", "implausible-values-scored", "conversion-0.0555", "conversion-88.4017"],
    ["rounded-coefficients", "albumin-0.034", "rdw-0.3356", "gamma-0.0077", "risk-from-1.00001"],
    ["rounded-coefficients", "intercept-19.907", "offset-141.5", "risk-capped", "crp-unit", "conversion-0.0555"],
]
