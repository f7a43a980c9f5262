"""A fit as assignments that a calculator can evaluate."""

import math
import re
from collections.abc import Mapping, Sequence
from keyword import iskeyword

from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Floats

RESERVED = ("age", "log", "log1p", "min", "max", "score", "BAS", "BA", "BAc", "BA_E", "BA_EC")


def symbols(markers: Sequence[str]) -> list[str]:
    """The markers' names in equations: their own if all are plain words, and otherwise x1, x2, …"""
    if all(map(_is_plain_word, markers)):
        return list(markers)
    return [f"x{number}" for number in range(1, len(markers) + 1)]


def _is_plain_word(name: str) -> bool:
    return bool(re.fullmatch(r"[a-zA-Z]\w*", name)) and not iskeyword(name) and name not in RESERVED


def marker_terms(markers: Sequence[str], coefficients: Floats) -> dict[str, float]:
    """Each marker's coefficient, by its symbol."""
    return dict(zip(symbols(markers), coefficients, strict=True))


def by_marker(label: str, markers: Sequence[str], values: Floats) -> dict[str, float]:
    """One parameter for each marker, named as in "coefficient: albumin"."""
    return {f"{label}: {name}": value for name, value in zip(markers, values, strict=True)}


def linear_equation(result: str, intercept: float, terms: Mapping[str, float]) -> str:
    """`result = …` with every digit, so that evaluating the text gives the scores back."""
    text = f"{result} = {float(intercept)!r}"
    for symbol, coefficient in terms.items():
        sign = "-" if coefficient < 0 else "+"
        text += f" {sign} {abs(float(coefficient))!r} * {symbol}"
    return text.replace("= 0.0 + ", "= ")


def formula_equation(result: str, formula: Formula, markers: Sequence[str]) -> str:
    """A formula whose terms may have a floor, a cap and a logarithm, as `linear_equation` writes it."""
    symbol_of = {AGE: AGE, **dict(zip(markers, symbols(markers), strict=True))}
    terms = {_term_text(term, symbol_of[term.marker]): term.coefficient for term in formula.terms}
    return linear_equation(result, formula.intercept, terms)


def _term_text(term: Term, symbol: str) -> str:
    text = symbol
    if math.isfinite(term.low):
        text = f"max({text}, {float(term.low)!r})"
    if math.isfinite(term.high):
        text = f"min({text}, {float(term.high)!r})"
    if term.transform == "log":
        text = f"log1p({text})" if term.shift else f"log({text})"
    return text
