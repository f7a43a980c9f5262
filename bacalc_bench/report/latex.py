"""A table of text as LaTeX, for the package booktabs."""

from collections.abc import Iterable

import pandas as pd

from bacalc_bench.report.cells import is_numeric

ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "²": "$^2$",
    "¹": "$^1$",
    "⁹": "$^9$",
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
TRANSLATION = str.maketrans(ESCAPES)


def latex_table(cells: pd.DataFrame, caption: str) -> str:
    alignment = "".join("r" if is_numeric(column) else "l" for _, column in cells.items())
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{_escape(caption)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row(cells.columns),
        r"\midrule",
        *map(_row, cells.to_numpy()),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escape, cells)) + r" \\"


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(TRANSLATION)
