"""Technical terms, and the glossary that explains each one where a page first uses it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

WORD = re.compile(r"[\w²-]+")


class Term(NamedTuple):
    """`meaning` completes "NAME is ...". A text uses the term if it has the name, or one of the other `spellings`."""

    name: str
    meaning: str
    spellings: tuple[str, ...] = ()


TERMS = [
    Term("BioAge", "the R package of Kwon and Belsky, against which implementations are checked here"),
    Term("BioAge rules", "our own code, set to treat the data as the R package BioAge does"),
    Term("BACalc", "a published calculator of biological age; “BACalc rules” is our own code, set to compute alike"),
    Term("acceleration", "biological age minus chronological age: above 0, a person seems older than they are"),
    Term(
        "residual from age",
        "what is left of a score once its straight-line trend with age is removed",
        ("per residual SD",),
    ),
    Term("hazard ratio", "the factor by which the rate of the event changes; 1 means no association", ("HR",)),
    Term(
        "C",
        "Harrell's C-index: how often a model picks which of two people has the event first; 0.5 is chance",
        ("C-index",),
    ),
    Term("SD", "the standard deviation; “per SD” puts scores of different spread on one scale"),
    Term("95% CI", "the 95% confidence interval"),
    Term("capping", "holding extreme scores within limits, so that a few people cannot decide a result", ("capped",)),
    Term("out of fold", "scored by a model that was fitted to other people", ("out-of-fold",)),
    Term("out of sample", "judged on people whom the model was not fitted to"),
    Term("cross-validation", "fitting to all parts of the people but one, and judging on that one, in turn"),
    Term("in sample", "judged on people whom the clock was fitted on, which flatters it"),
    Term("Holm's correction", "an adjustment of p-values for the number of tests", ("Holm",)),
    Term("ICC", "the intraclass correlation: the share of variation that lies between people; 1 is perfect agreement"),
    Term("smallest detectable change", "the change between two visits that noise alone exceeds in 5% of people"),
    Term("limits of agreement", "the range that holds 95% of the differences between two scores"),
    Term("MOVER", "a way to get the confidence interval of a limit of agreement"),
    Term("bias", "the mean difference"),
    Term("CCC", "Lin's concordance correlation, which reaches 1 only if two scores are equal"),
    Term("MAE", "the mean absolute error, or difference"),
    Term("RMSE", "the root mean square error, or difference, which weighs large ones more"),
    Term("R²", "the share of the variance that is explained"),
    Term("Deming regression", "a line that allows for error in both columns", ("Deming",)),
    Term(
        "Passing-Bablok regression",
        "a line that allows for error in both columns and resists outliers",
        ("Passing-Bablok",),
    ),
    Term("total deviation index", "the absolute difference that 95% of the pairs stay within"),
    Term("AUC", "the chance that someone with the event by a given time ranks above someone without; 0.5 is chance"),
    Term("AIC", "Akaike's information criterion: among models of the same people, lower is better"),
    Term("cause-specific hazard", "the rate of one event among people who have had no event yet", ("cause-specific",)),
    Term("Aalen-Johansen", "the estimate of absolute risk that allows for competing events"),
    Term("landmark", "the time up to which visits give a person's rate, and from which events are counted"),
    Term("mixed model", "a regression that gives each person a level and a slope of their own"),
    Term("imputation", "filling in a missing marker with an estimate", ("imputed", "imputer")),
    Term("bootstrap", "repeating an analysis on people drawn with replacement, to see how it varies", ("resample",)),
    Term("spline", "a smooth curve that is joined from pieces at its knots"),
    Term("coverage", "the share of intervals that hold the true value"),
    Term("Monte Carlo error", "the uncertainty that comes of simulating only so many cohorts", ("Monte Carlo",)),
    Term("BA_E", "KDM's estimate from the markers alone, before it is drawn towards chronological age"),
    Term("SHAP value", "the years that one variable adds to one person's predicted age", ("SHAP",)),
    Term("contextualised SHAP", "the SHAP value against people of the same age, and not of all ages"),
    Term("PPA deviation", "PPA minus its mean at the person's age", ("mean deviation",)),
    Term("test fifth", "the 20% of people who were set aside before any training"),
    Term("UMAP", "a map in two dimensions on which similar people lie close together; its axes have no unit"),
]


class Glossary:
    """It is given a page's texts in the order of reading, and says which terms each is the first to use."""

    def __init__(self, methods: Mapping[str, str], own_terms: Mapping[str, str]) -> None:
        """Both arguments give meanings by name: those of the report's methods, and of its sections' own terms."""
        self._methods = [_words(name) for name in methods if " " in name]
        self._unexplained_methods = [Term(name, meaning) for name, meaning in methods.items()]
        by_name = {term.name: term for term in TERMS}
        by_name |= {name: Term(name, meaning) for name, meaning in own_terms.items()}
        self._unexplained = list(by_name.values())

    def new_in(self, texts: Iterable[str]) -> list[Term]:
        """The terms that these texts use and no earlier one did."""
        words = _words(" ".join(texts))
        methods = _take_used(self._unexplained_methods, words)
        # The BioAge in "GOLD BioAge" is not the R package.
        for method in self._methods:
            words = words.replace(method, " ")
        return methods + _take_used(self._unexplained, words)


def _take_used(terms: list[Term], words: str) -> list[Term]:
    """Remove from `terms` those that the words use, and return them."""
    lower_case = words.lower()
    used = []
    for term in terms:
        for spelling in (term.name, *term.spellings):
            # An abbreviation counts only in its own case.
            text = lower_case if spelling.islower() else words
            if any(form in text for form in _singular_and_plural(spelling)):
                used.append(term)
                break
    for term in used:
        terms.remove(term)
    return used


def _words(text: str) -> str:
    """The words with a space on each side of each, so that a search finds only whole ones."""
    return f" {'  '.join(WORD.findall(text))} "


@cache
def _singular_and_plural(spelling: str) -> tuple[str, str]:
    return _words(spelling), _words(f"{spelling}s")
