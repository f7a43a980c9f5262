"""The options and outputs in which implementations of a method are known to differ."""

from enum import Enum, auto
from typing import NamedTuple

from bacalc_bench.methods.hd import HD
from bacalc_bench.methods.kdm import KDM
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.pca_dubina import PCADubina


class Stage(Enum):
    """What a convention changes, and so which evidence can show it."""

    # Who gets a score, and how gaps are filled. Through the training rows, that may change the weights too.
    ROWS = auto()
    # The markers' coefficients, relative to one another.
    WEIGHTS = auto()
    # Only the share of the markers as a whole, that of age, and the constant.
    SCALE = auto()


class Choice(NamedTuple):
    """One value of an option. `text` says that a column has it, and `instruction` how to get it."""

    id: str
    text: str
    instruction: str


class Option(NamedTuple):
    """An option of some method, with each of its values."""

    stage: Stage
    choices: dict[str, Choice]


class OtherOutput(NamedTuple):
    """An output that may be taken for a method's score, with the id and the wording of the cause."""

    method: type[Method]
    output: str
    id: str
    text: str
    remedy: str


def _weighting(id: str, weights: str) -> Choice:
    return Choice(f"weights-{id}", f"The markers are weighted {weights}.", f"Weight them {weights}.")


def _sd_divisor(divisor: str) -> Choice:
    text = f"Each marker's residual SD has the divisor {divisor}. A slightly different S²_BA gives the same column."
    return Choice("residual-sd-divisor", text, f"Divide by {divisor}.")


def _variance_divisor(divisor: str) -> Choice:
    return Choice("variance-divisor", f"The variances in S²_BA have the divisor {divisor}.", f"Divide by {divisor}.")


R_CHAR = {
    "signed": Choice(
        "signed-r-char",
        "r_char is computed from signed correlations, as in BACalc, where it should use their absolute values.",
        "Keep the correlations' signs.",
    ),
    "absolute": Choice(
        "absolute-r-char",
        "r_char is computed from absolute correlations, not signed ones.",
        "Take the absolute value of each correlation.",
    ),
}
SD_DIVISOR = {"n": _sd_divisor("n"), "n-1": _sd_divisor("n − 1"), "n-2": _sd_divisor("n − 2")}
WEIGHTING = {
    "k2/s2": _weighting("k2-over-s2", "by k² / s², where s is the residual SD"),
    "k2/s": _weighting("k2-over-s", "by k² / s, with the residual SD in place of its square"),
    "k2/s4": _weighting("k2-over-s4", "by k² / s⁴, as if the residual variance were the SD"),
    "k/s": _weighting("k-over-s", "by |k| / s"),
    "marker-sd": _weighting("marker-sd", "with each marker's own SD in place of its residual SD, which is by r²"),
    "r": _weighting("by-r", "by their absolute correlation with age"),
    "equal": _weighting("equal", "equally"),
}
MISSING_MARKER = {
    "numerator": Choice(
        "missing-in-numerator-only",
        "A missing marker is left out of the numerator only, and more than two give no score, as in BioAge.",
        "Keep its weight in the denominator, and give no score past two.",
    ),
    "omit": Choice(
        "missing-in-both-sums",
        "A missing marker is left out of both sums.",
        "Leave its weight out of the denominator too.",
    ),
}
VARIANCE_ROWS = {
    "all": Choice(
        "variance-from-all-rows",
        "Var(BA_E − age) comes from all rows, with BA_E scaled up for missing markers, as in BioAge.",
        "Use all rows, and scale BA_E by markers / markers present.",
    ),
    "complete": Choice(
        "variance-from-complete-rows", "Var(BA_E − age) comes from complete rows only.", "Use only the complete rows."
    ),
}
AGE_VARIANCE = {
    "none": Choice(
        "s2-ba-uncorrected",
        "The correction of S²_BA is left out: it is simply Var(BA_E − age).",
        "Leave the correction out.",
    ),
    "observed": Choice(
        "observed-age-variance",
        "S²_BA is corrected with the observed variance of age, not range² / 12.",
        "Subtract (1 − r_char²) / r_char² × Var(age) / m, for m markers.",
    ),
    "range": Choice(
        "range-age-variance",
        "S²_BA is corrected with range² / 12 as the variance of age.",
        "Subtract (1 − r_char²) / r_char² × (range of age)² / (12 m), for m markers.",
    ),
}
NONPOSITIVE = {
    "keep": Choice("negative-s2-ba-kept", "A negative S²_BA is used as it is, as in BioAge.", "Use it as it is."),
    "floor": Choice(
        "s2-ba-floor",
        "S²_BA is raised to a floor of 0.1, as in BACalc, so the score is almost age itself.",
        "Raise it to 0.1.",
    ),
    "observed": Choice(
        "observed-age-variance",
        "A negative S²_BA is recomputed with the observed variance of age.",
        "Where it is negative, compute it again with the observed variance of age.",
    ),
}
S2_BA_ON_NEW_DATA = {
    "batch": Choice(
        "s2-ba-reestimated",
        "S²_BA is estimated anew from the scored people, as BioAge does unless told otherwise.",
        "Estimate it from the scored people.",
    ),
    "frozen": Choice("s2-ba-frozen", "S²_BA is kept from training.", "Keep the value from training."),
}
DIRECTION = {
    "against-age": Choice(
        "component-sign", "The first component has the sign that falls with age.", "Let it fall with age."
    ),
    "with-age": Choice(
        "component-sign", "The first component has the sign that rises with age.", "Let it rise with age."
    ),
}
ROUTE = {
    "risk": Choice(
        "through-risk",
        "The score goes through the 10-year risk, which loses digits and overflows for the very ill.",
        "Go through the risk.",
    ),
    "linear": Choice(
        "closed-form",
        "The score comes from the closed form, which does not overflow.",
        "Compute the age straight from the linear predictor.",
    ),
}
OPTIMISER = {
    "flexsurv": Choice(
        "optimiser-stops-short", "The Gompertz fits stop short of their maximum, as BioAge's do.", "Fit with flexsurv."
    ),
    "newton": Choice(
        "optimiser-converges",
        "The Gompertz fits reach their maximum, where BioAge's stop short.",
        "Tighten the optimiser's tolerance.",
    ),
}
AGE_MODEL_ROWS = {
    "complete": Choice(
        "age-model-on-complete-rows",
        "The model of age alone was fitted only to people with every marker.",
        "Fit it to those with every marker.",
    ),
    "all": Choice(
        "age-model-on-all-rows",
        "The model of age alone was fitted to everyone with follow-up.",
        "Fit it to everyone with follow-up.",
    ),
}
CRP = {
    "log1p": Choice("crp-log1p", "CRP enters as ln(1 + CRP), as in BioAge, not as ln(CRP).", "Use ln(1 + CRP)."),
    "log": Choice("crp-log", "CRP enters as ln(CRP).", "Use ln(CRP)."),
    "log10": Choice("crp-log10", "CRP enters as its base-10 logarithm.", "Use the base-10 logarithm."),
    "raw": Choice("crp-not-logged", "CRP enters without a logarithm.", "Use CRP as it is."),
}
BELOW_FLOOR = {
    "keep": Choice(
        "hd-no-floor",
        "Values below the lowest that the reference's assay reports count as dysregulation, as in BioAge.",
        "Use them as they are.",
    ),
    "hold": Choice(
        "hd-floor",
        "Values below the lowest that the reference's assay reports are held at that floor.",
        "Raise them to that floor.",
    ),
}
HD_SCALE = {
    "batch": Choice(
        "hd-batch-sd",
        "The distance is divided by its SD among the scored people, as in BioAge.",
        "Divide it by its SD among the scored people.",
    ),
    "training": Choice(
        "hd-training-sd",
        "The distance is divided by its SD in the training rows.",
        "Divide it by its SD in the training rows.",
    ),
    "none": Choice("hd-unscaled", "The distance is not divided by its SD.", "Do not divide it."),
}

# Of two conventions that give the same column, the earlier is named first.
OPTIONS = {
    "r_char": Option(Stage.SCALE, R_CHAR),
    "sd_divisor": Option(Stage.SCALE, SD_DIVISOR),
    "variance_divisor": Option(Stage.SCALE, {"n": _variance_divisor("n"), "n-1": _variance_divisor("n − 1")}),
    "weighting": Option(Stage.WEIGHTS, WEIGHTING),
    "missing_marker": Option(Stage.ROWS, MISSING_MARKER),
    "variance_rows": Option(Stage.SCALE, VARIANCE_ROWS),
    "age_variance": Option(Stage.SCALE, AGE_VARIANCE),
    "nonpositive": Option(Stage.SCALE, NONPOSITIVE),
    "s2_ba_on_new_data": Option(Stage.SCALE, S2_BA_ON_NEW_DATA),
    "direction": Option(Stage.SCALE, DIRECTION),
    "route": Option(Stage.ROWS, ROUTE),
    "optimiser": Option(Stage.WEIGHTS, OPTIMISER),
    "age_model_rows": Option(Stage.SCALE, AGE_MODEL_ROWS),
    "crp": Option(Stage.WEIGHTS, CRP),
    "below_floor": Option(Stage.WEIGHTS, BELOW_FLOOR),
    "scale": Option(Stage.SCALE, HD_SCALE),
}

OTHER_OUTPUTS = [
    OtherOutput(
        method=KDM,
        output="BA_E",
        id="ba-e-for-ba-ec",
        text="The column holds BA_E, the estimate from the markers alone, not BA_EC.",
        remedy="Add age as a further marker, with the weight 1 / S²_BA.",
    ),
    OtherOutput(
        method=PCADubina,
        output="BA",
        id="no-dubina-correction",
        text="Dubina's correction is left out: the column holds BA, not BAc.",
        remedy="Add (age − mean age) × (1 − b), where b is the slope of BA on age.",
    ),
    OtherOutput(
        method=PCADubina,
        output="BAS",
        id="raw-component-score",
        text="The column holds BAS, the component's raw score, not an age.",
        remedy="Give it the mean and SD of age, and then add Dubina's correction.",
    ),
    OtherOutput(
        method=HD,
        output="log",
        id="hd-log",
        text="The column holds the logarithm of the distance.",
        remedy="Give the distance itself.",
    ),
]
