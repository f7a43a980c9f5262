"""Tables as people read them: headings in words, rounded numbers, and intervals beside their estimates."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

HEADINGS = {
    "n": "n",
    "p": "p",
    "df": "df",
    "se": "SE",
    "sd": "SD",
    "mae": "MAE",
    "rmse": "RMSE",
    "ccc": "CCC",
    "auc": "AUC",
    "aic": "AIC",
    "id": "ID",
    "hr": "HR",
    "hr_per_year": "HR per year",
    "hr_per_sd": "HR per SD",
    "pearson": "Pearson r",
    "spearman": "Spearman r",
    "r_squared": "R²",
    "c_index": "C",
    "c_covariates": "C without the score",
    "auc_covariates": "AUC without the score",
    "p_proportional": "p, proportional hazards",
    "chi_square": "χ²",
    "scored_by_one": "Scored by one only",
    "matrix_sha256": "SHA-256 of the matrix",
    "slope_per_sd": "Slope per SD",
    "pearson_acceleration": "r of accelerations",
    "mae_imputed_people": "MAE among the imputed",
    "text": "Cause",
    "rows": "People changed",
    "explained": "Variance explained",
    "missing_information": "Missing information",
    "readme": "As printed",
    "claim_holds": "r > 0.991",
    "bioage_seconds": "BioAge, seconds",
    "r_squared_cv": "R², cross-validated",
    "mae_cv": "MAE, cross-validated",
    "r_squared_cv_sd": "Its SD",
    "mean_abs_shap": "Mean |SHAP|, years",
}
P_VALUES = ("p", "p_proportional", "equivalence_p", "p_adjusted")
SHARES = ("share_missing", "failed", "share")
DECIMALS = {
    "hr_per_year": 4,
    "hr_per_sd": 3,
    "hr": 2,
    "pearson": 4,
    "spearman": 4,
    "ccc": 4,
    "c_index": 4,
    "aic": 1,
    "c_covariates": 4,
    "gain": 4,
    "behind_leader": 4,
    "auc": 4,
    "auc_covariates": 4,
    "bias": 3,
    "coverage": 3,
    "pearson_acceleration": 4,
    "lower_limit": 2,
    "upper_limit": 2,
    "predicted": 3,
    "observed": 3,
    "r_squared": 4,
    "explained": 3,
    "difference": 2,
    "mean_deviation": 2,
    "coefficient": 3,
}
PRECISE = ("value", "computed", "yours", "expected")
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "²": "$^2$",
    "χ": r"$\chi$",
    "Σ": r"$\Sigma$",
    "µ": r"$\mu$",
    "±": r"$\pm$",
    "√": r"$\surd$",
    "∞": r"$\infty$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "×": r"$\times$",
    "[": "{[}",
    "*": "{*}",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}


def number(value: Any, column: str = "") -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if not isinstance(value, float | np.floating):
        return str(value)
    value = float(value)
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    if column in P_VALUES:
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    if column in SHARES:
        return f"{value:.2%}"
    if column in DECIMALS and abs(value) < 1e6:
        text = f"{round(value, DECIMALS[column]) + 0:,.{DECIMALS[column]}f}"
    elif value == round(value) and abs(value) < 1e12:
        text = f"{value + 0:,.0f}"
    elif column in PRECISE:
        text = f"{round(value, 11) + 0:.7g}"
    else:
        text = (
            f"{value:.1e}"
            if abs(value) < 1e-4
            else f"{value:,.0f}"
            if abs(value) >= 1e4
            else f"{value:#.4g}".rstrip(".")
        )
    return text.replace("-", "−")


def with_interval(values: Sequence[Any], column: str = "") -> str:
    middle, *ends = (number(value, column) for value in values)
    return f"{middle} ({ends[0]} to {ends[1]})" if all(ends) else middle


def readable(table: pd.DataFrame, hide: tuple[str, ...] = ()) -> pd.DataFrame:
    """Every cell as text. Columns X_low and X_high, or X_mcse, join the column X; empty columns go."""
    columns = {}
    for name in map(str, table.columns):
        stem = re.sub(r"_(low|high|mcse)$", "", name)
        if name in hide or name == "weighted" or (stem != name and stem in table):
            continue
        heading, values = (
            HEADINGS.get(name, name if " " in name or not name.isidentifier() else name.replace("_", " ").capitalize()),
            table[name].tolist(),
        )
        if f"{name}_low" in table:
            heading += " (95% CI)"
            cells = [
                with_interval(row, name)
                for row in zip(values, table[f"{name}_low"], table[f"{name}_high"], strict=True)
            ]
        elif f"{name}_mcse" in table:
            errors = [number(error, "gain") for error in table[f"{name}_mcse"]]
            cells = [
                f"{number(value, name)} ± {error}" if error else number(value, name)
                for value, error in zip(values, errors, strict=True)
            ]
        else:
            cells = [number(value, name) for value in values]
        if any(cells):
            columns[heading] = cells
    return pd.DataFrame(columns, dtype=object)


def is_numeric(cells: pd.Series) -> bool:
    return all(re.match(r"^(< )?[−-]?[\d∞][\d.,e+−%()∞±to n=\n\[\]]*$|^$", cell) for cell in cells)


def across(
    table: pd.DataFrame, rows: list[str], column: str, spread: str = "method", counts: bool = False
) -> pd.DataFrame:
    """One column for each value of `spread`, holding `column` with its interval and, with `counts`, its n."""
    ends = (table.get(f"{column}_{end}", [np.nan] * len(table)) for end in ("low", "high"))
    cells = [with_interval(row, "hr" if counts else column) for row in zip(table[column], *ends, strict=True)]
    if counts:
        cells = [f"{cell}\nn = {n:,}" for cell, n in zip(cells, table["n"], strict=True)]
    if "paper" in table:
        cells = [f"{cell} [{number(printed, 'hr')}]" for cell, printed in zip(cells, table["paper"], strict=True)]
    wide: dict[tuple[Any, ...], dict[str, Any]] = {}
    for labels, name, cell in zip(table[rows].to_dict("records"), table[spread], cells, strict=True):
        # The space keeps a method's name from being taken for a column's key.
        wide.setdefault(tuple(map(str, labels.values())), labels)[f"{number(name)} "] = cell
    return pd.DataFrame(list(wide.values()))


def latex(cells: pd.DataFrame, caption: str) -> str:
    """A booktabs table."""

    def escape(text: str) -> str:
        return "".join(LATEX.get(character, character) for character in " ".join(text.split()))

    lines = [" & ".join(map(escape, row)) + r" \\" for row in [list(cells.columns), *cells.to_numpy()]]
    alignment = "".join("r" if is_numeric(column) else "l" for _, column in cells.items())
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            lines[0],
            r"\midrule",
            *lines[1:],
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )
