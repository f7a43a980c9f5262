"""Numbers as people read them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

# A number of decimals, a p-value, a share as a percentage, or seven significant digits. None gives about four.
# The last two are for columns of code names, which readers see as display names.
Format = int | Literal["p", "share", "precise", "method", "marker"] | None


@dataclass(frozen=True)
class Column:
    """How one column of a table is shown.

    Parameters
    ----------
    heading : str, optional
        By default it is the column's name, with spaces for underscores.
    format : int or {"p", "share", "precise", "method", "marker"}, optional
        A number of decimals, a p-value, a percentage, or seven significant digits. By default, about four digits.
        "method" and "marker" show code names as display names; columns of those two names have that format already.

    Examples
    --------
    >>> from bacalc_bench import Column
    >>> Column("Odds ratio", 2).format
    2
    """

    heading: str | None = None
    format: Format = None


# The statistics that any table may have.
USUAL_COLUMNS = {
    "method": Column(format="method"),
    "marker": Column(format="marker"),
    "id": Column("ID"),
    "n": Column("n"),
    "p": Column("p", "p"),
    "df": Column("df"),
    "se": Column("SE"),
    "sd": Column("SD"),
    "mae": Column("MAE"),
    "rmse": Column("RMSE"),
    "bias": Column(format=3),
    "coefficient": Column(format=3),
    "pearson": Column("Pearson r", 4),
    "pearson_acceleration": Column("r of accelerations", 4),
    "r_squared": Column("R²", 4),
    "hr": Column("HR", 2),
    "hr_per_year": Column("HR per year", 4),
    "hr_per_sd": Column("HR per SD", 3),
    "capped_hr_per_year": Column("Capped HR per year", 4),
    "capped_hr_per_sd": Column("Capped HR per SD", 3),
    "hr_per_residual_sd": Column("HR per residual SD", 3),
    "capped_hr_per_residual_sd": Column("Capped HR per residual SD", 3),
    "capped_p": Column("p, capped", "p"),
    "c_index": Column("C", 4),
    "c_covariates": Column("C without the score", 4),
    "gain": Column(format=4),
}


def number(value: object, format: Format = None) -> str:
    """One cell as text. What is missing is blank."""
    if value is None or value is pd.NA:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return _decimal(float(value), format).replace("-", "−")
    return str(value)


def _decimal(value: float, format: Format) -> str:
    if np.isnan(value):
        return ""
    if np.isinf(value):
        return "∞" if value > 0 else "-∞"
    if format == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    if format == "share":
        return f"{value:.2%}"
    # The format's z keeps a value that rounds to zero from showing a minus.
    if isinstance(format, int) and abs(value) < 1e6:
        return f"{value:z,.{format}f}"
    if value == round(value) and abs(value) < 1e12:
        return f"{value:z,.0f}"
    if format == "precise":
        return f"{round(value, 11):z.7g}"
    if abs(value) < 1e-4:
        return f"{value:.1e}"
    if abs(value) >= 1e4:
        return f"{value:,.0f}"
    return f"{value:#.4g}".rstrip(".")


def with_interval(values: Iterable[object], format: Format = None) -> str:
    """An estimate and the two ends of its interval, as "1.2 (1.1 to 1.3)"."""
    estimate, low, high = [number(value, format) for value in values]
    return f"{estimate} ({low} to {high})" if low and high else estimate


def in_sentence(row: pd.Series | dict[str, float], column: str, decimals: int) -> str:
    """A row's estimate with its interval, as "1.2 (95% CI 1.1 to 1.3)"."""
    estimate, low, high = [f"{row[column + end]:.{decimals}f}".replace("-", "−") for end in ("", "_low", "_high")]
    if np.isnan(row[f"{column}_low"]):
        return f"{estimate} (no interval)"
    return f"{estimate} (95% CI {low} to {high})"


def value_range(values: pd.Series, decimals: int) -> str:
    """The smallest and the largest value, as "1.2 to 3.4", or only one if they round alike."""
    ends = [number(float(value), decimals) for value in (values.min(), values.max())]
    return " to ".join(dict.fromkeys(ends))


def weighting(table: pd.DataFrame) -> str:
    """The sentence that says whether a table of outcomes followed a survey's design."""
    return "Survey-weighted, with design-based intervals." if table["weighted"].any() else "Unweighted."
