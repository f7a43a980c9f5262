"""Each marker's effect on the log hazard, as penalised splines or as straight lines."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.gam_age.penalised_cox import fit_penalised
from bacalc_bench.methods.gam_age.splines import Knots, spline_terms
from bacalc_bench.methods.gam_age.terms import (
    BY_AGE,
    BY_SEX,
    CONTRASTS,
    CURVE,
    FIRST_TERMS,
    PER_MARKER,
    VARYING,
    Terms,
    by_marker,
)
from bacalc_bench.outcomes.cox import fit_cox
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Floats, Integers, effective_scale

DECADE = 10


@dataclass(frozen=True)
class Effect:
    """One marker's log hazard at its `knots`: curve + by_sex × contrast + by_age × (age − central age).

    `covariance` is that of `curve`, and `degrees_of_freedom` are those of all three.
    """

    knots: Floats
    curve: Floats
    by_sex: Floats
    by_age: Floats
    covariance: Floats
    degrees_of_freedom: float


@dataclass(frozen=True)
class Effects:
    """The markers' effects, and that of a year of age itself: per_year + per_year_by_sex × contrast."""

    markers: list[Effect]
    per_year: float
    per_year_by_sex: float


def spline_effects(sample: Sample, side: Integers, central_age: float) -> Effects:
    """`side` is each person's position in `CONTRASTS`."""
    assert sample.months is not None and sample.event is not None
    risk_sets = RiskSets(sample.months, sample.event, _effective_weights(sample.weights, sample.event))
    knots = [Knots.of(values) for values in sample.x.T]
    terms = Terms(sample.x, knots, (sample.age - central_age) / DECADE, side, risk_sets.rows)
    fit = fit_penalised(terms, risk_sets)
    freedom = fit.smoothness.degrees_of_freedom(np.diag(fit.covariance)).sum(axis=1)
    effects = []
    for marker, coefficients in enumerate(by_marker(fit.coefficients)):
        at_knots = spline_terms()[knots[marker].levels]
        first_term = FIRST_TERMS + marker * PER_MARKER
        of_curve = slice(first_term + CURVE.start, first_term + CURVE.stop)
        effect = Effect(
            knots=knots[marker].values,
            curve=at_knots @ coefficients[CURVE],
            by_sex=at_knots[:, :VARYING] @ coefficients[BY_SEX],
            by_age=at_knots[:, :VARYING] @ coefficients[BY_AGE] / DECADE,
            covariance=at_knots @ fit.covariance[of_curve, of_curve] @ at_knots.T,
            degrees_of_freedom=float(freedom[marker]),
        )
        effects.append(effect)
    per_decade, _, per_decade_by_sex = fit.coefficients[:FIRST_TERMS]
    return Effects(effects, per_decade / DECADE, per_decade_by_sex / DECADE)


def _effective_weights(weights: Floats | None, event: Floats) -> Floats | None:
    """Sampling weights, scaled so that the deaths weigh as much as the equally weighted ones that they are worth.

    The penalties are weighed against the likelihood, which would otherwise claim to rest on a whole population.
    """
    if weights is None:
        return None
    return weights * effective_scale(weights[event > 0])


def straight_effects(sample: Sample, side: Integers) -> Effects:
    """An ordinary Cox model of the markers as they are, age and sex."""
    assert sample.months is not None and sample.event is not None
    columns = dict(zip(sample.names, sample.x.T, strict=True))
    columns["the age"] = sample.age
    if np.ptp(side) > 0:
        columns["the sex"] = CONTRASTS[side]
    design = None if sample.weights is None else Design(sample.weights)
    fit = fit_cox(columns, sample.months, sample.event, design)
    effects = []
    for marker, values in enumerate(sample.x.T):
        knots = np.array([values.min(), values.max()])
        from_mean = knots - fit.centre[marker]
        effect = Effect(
            knots=knots,
            curve=fit.coefficients[marker] * from_mean,
            by_sex=np.zeros(2),
            by_age=np.zeros(2),
            covariance=fit.covariance[marker, marker] * np.outer(from_mean, from_mean),
            degrees_of_freedom=1.0,
        )
        effects.append(effect)
    return Effects(effects, fit.by_name["the age"], per_year_by_sex=0.0)
