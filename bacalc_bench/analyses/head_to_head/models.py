"""The Cox models of each score alone, and of each pair together.

Of a model only its few numbers are kept, since its arrays for hundreds of pairs would fill the memory.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.outcomes.adjusted import Effect, Spread, adjusted_cox
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.cox import CoxFit
from bacalc_bench.outcomes.discrimination import Estimate, concordance
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

# The names of the scores' terms, which no covariate has, worded to fit into a message about the model.
TERMS = ("the first score", "the second score")


class Version(NamedTuple):
    """A score's values, plain or capped, and the spread of the finite ones."""

    values: Floats
    spread: Spread

    @classmethod
    def of(cls, values: Floats, people: People) -> "Version":
        finite = np.isfinite(values)
        return cls(values, Spread.of(values[finite], people.take(finite)))


class Fit(NamedTuple):
    """Each score's effect in one model, its error if that model is true, and all the coefficients by name."""

    effects: list[Effect]
    model_errors: list[float]
    coefficients: dict[str, float]

    @classmethod
    def of(cls, fit: CoxFit, versions: Sequence[Version], measures: Sequence[Measure]) -> "Fit":
        """The scores are the first terms of `fit`."""
        effects = []
        model_errors = []
        for position, (version, measure) in enumerate(zip(versions, measures, strict=True)):
            effects.append(Effect.of(fit, measure, version.spread, position))
            model_errors.append(fit.model_errors[position] * measure.widen)
        return cls(effects, model_errors, fit.by_name)


@dataclass(frozen=True)
class Contender:
    """One score among the common people, with the adjusted model of its capped values."""

    name: str
    measure: Measure
    plain: Version
    capped: Version
    people_capped: int
    alone: Fit
    concordance: Estimate


class Together(NamedTuple):
    """The models of two scores, each given the other. One that could not be fitted is None, and `note` says why."""

    plain: Fit | None
    capped: Fit | None
    note: str = ""


def fit_alone(people: People, shown_as: Mapping[str, str], named: tuple[str, Measure]) -> Contender | str:
    """Cap a score, fit it with the covariates, and take the model's C; or say why that cannot be done."""
    name, measure = named
    held = cap_extremes(measure.values, people.age)
    plain = Version.of(measure.values, people)
    capped = Version.of(held.values, people) if held.people_capped else plain
    terms = {TERMS[0]: capped.values}
    try:
        fit = adjusted_cox(terms, people)
    except InputError as error:
        return f"{shown_as[name]} is not compared head to head: {str(error).replace(TERMS[0], shown_as[name])}"
    alone = Fit.of(fit, [capped], [measure])
    c_index = concordance(fit.linear_predictor(terms | people.covariates), people.months, people.event, people.weights)
    return Contender(name, measure, plain, capped, held.people_capped, alone, c_index)


def fit_together(people: People, pair: tuple[Contender, Contender]) -> Together:
    """Fit two scores in one model with the covariates, capped and then plain."""
    first, second = pair
    measures = [first.measure, second.measure]
    try:
        capped = _fit([first.capped, second.capped], measures, people, start=first.alone.coefficients)
    except InputError as error:
        return Together(plain=None, capped=None, note=str(error))
    if not (first.people_capped or second.people_capped):
        return Together(plain=capped, capped=capped)
    try:
        plain = _fit_plain([first.plain, second.plain], measures, people, capped.coefficients)
    except InputError as error:
        return Together(plain=None, capped=capped, note=f"With the plain scores, {error}")
    return Together(plain=plain, capped=capped)


def _fit_plain(
    versions: Sequence[Version], measures: Sequence[Measure], people: People, start: Mapping[str, float]
) -> Fit:
    """The model without the people whose score is infinite."""
    finite = np.logical_and.reduce([np.isfinite(version.values) for version in versions])
    if not finite.all():
        versions = [version._replace(values=version.values[finite]) for version in versions]
    return _fit(versions, measures, people.take(finite), start)


def _fit(versions: Sequence[Version], measures: Sequence[Measure], people: People, start: Mapping[str, float]) -> Fit:
    fit = adjusted_cox({term: version.values for term, version in zip(TERMS, versions, strict=True)}, people, start)
    return Fit.of(fit, versions, measures)
