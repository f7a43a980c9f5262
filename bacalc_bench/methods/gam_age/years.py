"""From log hazards to years.

Within a sex, the mean log hazard rises along a line with age, and the score is the age at which that line reaches the
person's own. The mean of each marker's effect has a line too. What the person has beyond it, divided by the slope of
the whole, is that marker's years, and so the markers' years add up to the score minus age.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.sample import MIN_GROUP, Sample
from bacalc_bench.methods.gam_age.effects import Effect, spline_effects, straight_effects
from bacalc_bench.methods.gam_age.fit import Curve, GAMAgeFit
from bacalc_bench.methods.gam_age.terms import CONTRASTS
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.broken_lines import Places
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed

FIRST_SEX, EITHER_SEX, SECOND_SEX = range(len(CONTRASTS))
# In the slope of a sex's line, everybody's slope counts for as many people as this.
BORROWED_PEOPLE = 200
# In most populations mortality doubles every 7 to 10 years.
LONGEST_USUAL_DOUBLING = 25


class Line(NamedTuple):
    """A least-squares line on age, as the weights that give its height at the central age and its slope."""

    height: Floats
    slope: Floats


class Lines(NamedTuple):
    """For each side, the line of one marker's mean effect."""

    heights: Floats
    slopes: Floats


def fit_clock(sample: Sample, straight: bool) -> GAMAgeFit:
    """Fit the Cox model to people with follow-up, and express it in years."""
    assert sample.event is not None
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    # The deaths carry the information, so the curves are best known at the age at which those people were measured.
    central_age = float(np.rint(np.average(sample.age, weights=weights * sample.event).round(6)))
    side_of_sex = _sides(sample)
    side = np.full(len(sample), EITHER_SEX) if sample.sex is None else side_of_sex[sample.sex.codes]
    effects = straight_effects(sample, side) if straight else spline_effects(sample, side, central_age)

    people = _People.of(sample.age - central_age, weights, side)
    means = []
    errors = []
    for effect, values in zip(effects.markers, sample.x.T, strict=True):
        places = Places.of(np.clip(values, effect.knots[0], effect.knots[-1]), effect.knots)
        means.append(people.mean_effect(effect, places))
        errors.append(people.errors(effect, places))
    per_year = effects.per_year + effects.per_year_by_sex * CONTRASTS + sum(mean.slopes for mean in means)
    if per_year[np.append(side_of_sex, EITHER_SEX)].min() <= 0:
        raise InputError("mortality does not rise with age in the training rows, so risk has no age.")

    curves = [
        _in_years(effect, mean, error, per_year, side_of_sex)
        for effect, mean, error in zip(effects.markers, means, errors, strict=True)
    ]
    return GAMAgeFit(
        curves=curves,
        sexes=sample.sex.labels if sample.sex else (),
        per_year=per_year[side_of_sex],
        central_age=central_age,
        age_range=np.array([sample.age.min(), sample.age.max()]),
        straight=straight,
        notes=_notes(sample, effects.markers, per_year[EITHER_SEX], side),
    )


def _sides(sample: Sample) -> Integers:
    """The side of each of the sample's sexes, and lastly that of a person without one.

    The two commonest sexes are told apart. Anybody else is compared with the people of either sex.
    """
    if sample.sex is None:
        return np.array([EITHER_SEX])
    sides = np.full(len(sample.sex.labels) + 1, EITHER_SEX)
    people = np.bincount(sample.sex.codes[sample.sex.codes >= 0], minlength=len(sample.sex.labels))
    commonest = np.argsort(-people, kind="stable")[:2]
    if len(commonest) == 2 and people[commonest].min() >= MIN_GROUP:
        sides[np.sort(commonest)] = [FIRST_SEX, SECOND_SEX]
    return sides


@dataclass(frozen=True)
class _People:
    """The training people's years from the central age, and for each side the line that its means follow."""

    years: Floats
    lines: list[Line]

    @classmethod
    def of(cls, years: Floats, weights: Floats, side: Integers) -> "_People":
        everybody = _line(years, weights, np.ones(len(years), bool), borrowed=None)
        lines = [everybody] * len(CONTRASTS)
        for sex in (FIRST_SEX, SECOND_SEX):
            if (side == sex).any():
                lines[sex] = _line(years, weights, side == sex, borrowed=everybody)
        return cls(years, lines)

    def mean_effect(self, effect: Effect, places: Places) -> Lines:
        of_either_sex = places.read(effect.curve) + self.years * places.read(effect.by_age)
        by_sex = places.read(effect.by_sex)
        means = Lines(np.empty(len(CONTRASTS)), np.empty(len(CONTRASTS)))
        for side, line in enumerate(self.lines):
            log_hazard = of_either_sex + CONTRASTS[side] * by_sex
            means.heights[side] = line.height @ log_hazard
            means.slopes[side] = line.slope @ log_hazard
        return means

    def errors(self, effect: Effect, places: Places) -> Floats:
        """At each knot, the standard error of the curve less its mean at the central age."""
        mean = places.totals(self.lines[EITHER_SEX].height, len(effect.knots))
        with_mean = effect.covariance @ mean
        return np.sqrt(np.maximum(np.diag(effect.covariance) - 2 * with_mean + mean @ with_mean, 0))


def _line(years: Floats, weights: Floats, members: Mask, borrowed: Line | None) -> Line:
    """The members' line. A few people cannot fix a slope, so theirs is drawn towards the `borrowed` one."""
    shares = weights * members / weights[members].sum()
    mean_years = shares @ years
    from_mean = years - mean_years
    if borrowed is None:
        slope = shares * from_mean / (shares @ from_mean**2)
    else:
        own_people = np.count_nonzero(members)
        borrowed_squares = BORROWED_PEOPLE * np.var(years)
        slope = own_people * shares * from_mean + borrowed_squares * borrowed.slope
        slope /= own_people * (shares @ from_mean**2) + borrowed_squares
    return Line(height=shares - mean_years * slope, slope=slope)


def _in_years(effect: Effect, mean: Lines, errors: Floats, per_year: Floats, side_of_sex: Integers) -> Curve:
    at_central_age = effect.curve + np.outer(CONTRASTS, effect.by_sex) - mean.heights[:, np.newaxis]
    with_age = effect.by_age - mean.slopes[:, np.newaxis]
    return Curve(
        knots=effect.knots,
        years=at_central_age[side_of_sex] / per_year[side_of_sex, np.newaxis],
        with_age=with_age[side_of_sex] / per_year[side_of_sex, np.newaxis],
        errors=errors / per_year[EITHER_SEX],
        degrees_of_freedom=effect.degrees_of_freedom,
    )


def _notes(sample: Sample, effects: list[Effect], per_year: float, side: Integers) -> tuple[str, ...]:
    notes = []
    constant = [name for name, effect in zip(sample.names, effects, strict=True) if not np.diff(effect.curve).any()]
    if constant:
        notes.append(f"all but a few people have the same {listed(constant)}, which therefore adds nothing.")
    without_sex = np.count_nonzero(side == EITHER_SEX)
    if 0 < without_sex < len(side):
        notes.append(
            f"those who are of neither of the two commonest sexes ({without_sex:,} of the training rows) are compared "
            "with the people of either."
        )
    doubling = np.log(2) / per_year
    if doubling > LONGEST_USUAL_DOUBLING:
        notes.append(
            f"among these people the hazard doubles only every {doubling:.0f} years of age, so a small difference in "
            "risk is worth many years."
        )
    return tuple(notes)
