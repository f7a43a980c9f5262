"""Finding which method a column comes from, and with which markers and settings."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.panel import Panel, PanelFinder
from bacalc_bench.agreement.differences import gaps_between
from bacalc_bench.agreement.verdict import Identified, Verification
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.methods.entries import BUILT_IN, Entry
from bacalc_bench.methods.registry import find_entry
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

# Verifies the column against a method by its name, with these options on top of the user's.
Verifier = Callable[[str, Mapping[str, Any]], Verification]

WITH_A_FORMULA = ("kdm", "pca-dubina", "phenoage")
# These causes are no faults but choices, which the method can be told.
SETTINGS: dict[str, dict[str, Any]] = {
    "imputed-median": {"impute": "median"},
    "imputed-mean": {"impute": "mean"},
    "imputed-lowrank": {"impute": "lowrank"},
    "imputed-mice": {"impute": "mice"},
    "imputed-knn": {"impute": "knn"},
    "not-imputed": {"impute": "none"},
    "complete-cases": {"impute": "median", "max_missing": 0.0},
    "nobody-left-out": {"max_missing": 1.0},
}
# These causes say that one term is not the method's.
FOREIGN_TERMS = ("other-coefficient", "other-weight", "marker-dropped", "marker-added")
# A column is a version of a method if at most this share of the terms is foreign to it.
MOSTLY_OWN = 0.5
# This stands for the share where nothing is explained, and so ranks behind any real one.
UNEXPLAINED = 2.0
# GOLD and PhenoAge share eight markers of ten, so a clock's own must be more than that.
NEARLY_ALL = 0.85


@dataclass(frozen=True)
class Unknown:
    """A column of unknown origin. `markers` are those that the user named, and `settled` the options they gave."""

    people: Dataset
    column: Floats
    age: str
    sex: str | None
    markers: Sequence[str] | None
    settled: Collection[str]


class _Attempt(NamedTuple):
    entry: Entry
    options: dict[str, Any]
    result: Verification

    @property
    def foreign_share(self) -> float:
        """The share of the terms that differ in ways without a name. A column may also be UNEXPLAINED."""
        if self.result.passed:
            return 0.0
        causes = [cause for cause in self.result.causes if cause.id != "constant-column"]
        if not causes and self.result.formula is None:
            return UNEXPLAINED
        foreign = {cause.marker for cause in causes if cause.id in FOREIGN_TERMS and not cause.is_rounding}
        return 1.0 if "no-markers" in [cause.id for cause in causes] else len(foreign) / len(self.result.markers)

    @property
    def rank(self) -> tuple[bool, float, float]:
        gaps = gaps_between(self.result.given, self.result.expected)
        # Where most terms are foreign, their number says nothing, and the nearer method is the better guess.
        share = self.foreign_share if not MOSTLY_OWN < self.foreign_share < UNEXPLAINED else 1.0
        return not self.result.passed, share, float(gaps.mean()) if len(gaps) else np.inf


def identify(unknown: Unknown, verify_against: Verifier) -> Verification:
    """Verify the column against the method that it comes from, or else against the nearest."""
    sex = unknown.sex or unknown.people.guess("sex")
    finder = PanelFinder(unknown.people, unknown.column, unknown.age, sex, unknown.markers)
    panel = finder.of_a_formula()
    refusals: dict[str, InputError] = {}
    attempts = []
    for entry, options in _candidates(unknown, finder, panel):
        try:
            attempts.append(_Attempt(entry, options, verify_against(entry.name, options)))
        except InputError as error:
            refusals[entry.name] = error
            continue
        if attempts[-1].foreign_share == 0 and attempts[-1].result.explained > 0.99:
            break
    best = min(attempts, key=lambda attempt: attempt.rank, default=None)
    if best is None or best.foreign_share > MOSTLY_OWN:
        _raise_if_a_clock_was_refused(panel, refusals)
    if best is None or best.foreign_share == UNEXPLAINED:
        raise InputError(
            "No method was found that the column comes from: no formula in age and the other columns gives it. "
            "Name a method with --against, and its markers with --markers."
        )
    best = _as_a_preset(best, verify_against) or _with_settings(best, unknown, verify_against)
    return replace(best.result, identified=_identified(best))


def _published_clocks() -> list[Entry]:
    """Told by their address, since importing every other method to ask it would be slow."""
    return [entry for entry in BUILT_IN if entry.is_plain and str(entry.implementation).startswith("published.")]


def _candidates(unknown: Unknown, finder: PanelFinder, panel: Panel | None) -> Iterator[tuple[Entry, dict[str, Any]]]:
    """Yield the methods to try. A published clock needs no panel, and can be told from very few people."""
    for entry in _published_clocks():
        if panel is None or _shared_markers(entry, panel) > MOSTLY_OWN:
            yield entry, {}
    markers = panel.markers if panel else unknown.markers
    if markers:
        options: dict[str, Any] = {"markers": markers}
        if panel and panel.by and "by" not in unknown.settled:
            options["by"] = panel.by
        for name in WITH_A_FORMULA:
            yield find_entry(name), options
    if panel is None:
        of_a_distance = finder.of_a_distance()
        for names in (of_a_distance and of_a_distance.markers, unknown.markers):
            if names:
                yield find_entry("hd"), {"markers": names}


def _shared_markers(clock: Entry, panel: Panel) -> float:
    """The share of the markers in either that are in both."""
    own = set(clock.create().panel())
    found = {parse_header(split_logarithm(name)[1].removeprefix("ln")).key for name in panel.markers}
    return len(own & found) / len(own | found)


def _raise_if_a_clock_was_refused(panel: Panel | None, refusals: Mapping[str, InputError]) -> None:
    """A clock that has the column's very markers is the likeliest source, so the user must hear why it did not run."""
    for entry in _published_clocks():
        if panel and entry.name in refusals and _shared_markers(entry, panel) > NEARLY_ALL:
            raise InputError(f"The column rests on the markers of {entry.display_name}. {refusals[entry.name]}")


def _as_a_preset(attempt: _Attempt, verify_against: Verifier) -> _Attempt | None:
    """Another tool's very output is named for that tool."""
    if attempt.result.passed:
        return attempt
    is_only_settings = all(cause.id in SETTINGS for cause in attempt.result.causes if not cause.instead_of)
    if attempt.foreign_share or is_only_settings:
        return None
    for entry in BUILT_IN:
        if entry.family == attempt.entry.family and not entry.is_plain and not entry.is_bioage:
            try:
                result = verify_against(entry.name, attempt.options)
            except InputError:
                continue
            if result.passed:
                return _Attempt(entry, attempt.options, result)
    return None


def _with_settings(attempt: _Attempt, unknown: Unknown, verify_against: Verifier) -> _Attempt:
    settings: dict[str, Any] = {}
    for cause in attempt.result.causes:
        of_cause = SETTINGS.get(cause.id, {})
        if not cause.instead_of and not set(of_cause) & set(unknown.settled):
            settings |= of_cause
    if not settings:
        return attempt
    options = attempt.options | settings
    return _Attempt(attempt.entry, options, verify_against(attempt.entry.name, options))


def _identified(attempt: _Attempt) -> Identified:
    return Identified(
        is_only_nearest=attempt.foreign_share > MOSTLY_OWN,
        settings={key: value for key, value in attempt.options.items() if key != "markers"},
        preset_of=None if attempt.entry.is_plain else attempt.entry.family,
    )
