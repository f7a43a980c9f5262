"""How the people of one analysis are divided by an exposure: its classes or quartiles, its SD, and a spline's knots."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.analyses.exposures.exposure import Exposure
from bacalc_bench.data.groups import Groups
from bacalc_bench.outcomes.people import spread
from bacalc_bench.outcomes.regression import SMALL_CLASS
from bacalc_bench.outcomes.splines import FEWEST_KNOTS, KNOT_QUANTILES, spline_terms
from bacalc_bench.support.arrays import Floats, Integers, Mask, quantile_classes
from bacalc_bench.support.errors import InputError

# If this share of the people have the lowest or the highest value, they cannot be split into quartiles.
PILE = 0.25
# Beyond this skewness, a few people decide a slope per SD.
SKEWED = 2
FEWEST_PEOPLE_FOR_A_CURVE = 50
# A positive exposure whose last knot is this many times its second has its trend and spline in logs.
ORDERS_APART = 20
CURVE_QUANTILES = (0.01, 0.99)
CURVE_POINTS = 60


@dataclass(frozen=True, eq=False)
class Curve:
    """A spline's knots, the values at which it is drawn, and the median, with which those are compared.

    All are in the exposure's own unit, also if the spline is one of its logarithm, which `is_log` says.
    """

    knots: Floats
    grid: Floats
    median: float
    is_log: bool

    def terms(self, values: Floats) -> dict[str, Floats]:
        """The spline's terms at these values."""
        if self.is_log:
            return spline_terms(np.log(values), np.log(self.knots))
        return spline_terms(values, self.knots)


@dataclass(frozen=True, eq=False)
class Division:
    """Arrays have one value for each of the cohort's rows, but rest only on the people who are analysed.

    `steps` are the classes' values in the test of trend, if there is one. `numbers` and `sd` are those of a measurement
    or a count. `has_pile` says that one value was too common for quartiles, and is a class of its own.
    """

    groups: Groups
    reference: int
    steps: Floats | None = None
    numbers: Floats | None = None
    sd: float = np.nan
    is_measured: bool = False
    has_pile: bool = False
    is_skewed: bool = False
    is_positive: bool = False
    curve: Curve | None = None


def divide(exposure: Exposure, rows: Mask, weights: Floats | None) -> Division:
    """Divide the people of `rows`, who all have the exposure. `weights` are those of the whole cohort."""
    values = exposure.values[rows]
    if len(values) == 0 or np.ptp(values) == 0:
        raise InputError(f"it does not vary among the {len(values):,} people who have it, a score and every covariate.")
    own_weights = None if weights is None else weights[rows]
    if exposure.groups is None:
        return _of_measurement(exposure.values, rows, own_weights)

    groups = Groups(np.where(rows, exposure.groups.codes, -1), exposure.groups.labels)
    reference = _reference(groups, exposure.reference)
    if exposure.numbers is not None:
        steps = np.unique(exposure.numbers[~np.isnan(exposure.numbers)])
        return Division(groups, reference, steps, exposure.numbers, spread(values, own_weights))
    if exposure.is_ordered and len(groups.labels) > 2:
        return Division(groups, reference, steps=np.arange(len(groups.labels), dtype=float))
    return Division(groups, reference)


def _reference(groups: Groups, wanted: int | None) -> int:
    """The wanted class if anyone is in it; or else the first that is not small; or else the largest."""
    sizes = np.bincount(groups.codes[groups.codes >= 0], minlength=len(groups.labels))
    if wanted is not None and sizes[wanted] > 0:
        return wanted
    return int(np.argmax(np.minimum(sizes, SMALL_CLASS)))


def _of_measurement(numbers: Floats, rows: Mask, weights: Floats | None) -> Division:
    values = numbers[rows]
    in_pile = _in_pile(values, weights)
    classes = _quartiles(values, weights, in_pile)
    count = classes.max() + 1
    names = [f"Q{number + 1}: " for number in range(count)] if count == 4 and not in_pile.any() else [""] * count
    labels = []
    medians = []
    for number, name in enumerate(names):
        members = classes == number
        labels.append(name + _range_of(values, members))
        medians.append(_quantiles(values, weights, (0.5,), among=members)[0])
    codes = np.full(len(numbers), -1)
    codes[rows] = classes
    curve = _curve(values, weights, in_pile)
    is_log = curve is not None and curve.is_log
    deviations = (values - values.mean()) / values.std()
    return Division(
        Groups(codes, tuple(labels)),
        reference=0,
        steps=np.log(medians) if is_log else np.array(medians),
        numbers=numbers,
        sd=spread(values, weights),
        is_measured=True,
        has_pile=bool(in_pile.any()),
        is_skewed=is_log or bool(abs(np.mean(deviations * deviations * deviations)) > SKEWED),
        is_positive=bool(values.min() > 0),
        curve=curve,
    )


def _in_pile(values: Floats, weights: Floats | None) -> Mask:
    """Those who share the lowest value, as non-smokers share 0 pack-years, or else the highest, if they are many."""
    for end in (values.min(), values.max()):
        if np.average(values == end, weights=weights) > PILE:
            return values == end
    return np.zeros(len(values), bool)


def _quartiles(values: Floats, weights: Floats | None, in_pile: Mask) -> Integers:
    """Each person's quartile; or, beside a pile, their third of the others. Ties can leave fewer classes."""
    if in_pile.any():
        classes = np.full(len(values), -1 if values[in_pile][0] == values.min() else 3)
        classes[~in_pile] = quantile_classes(values[~in_pile], 3, None if weights is None else weights[~in_pile])
    else:
        classes = quantile_classes(values, 4, weights)
    return np.unique(classes, return_inverse=True)[1]


def _range_of(values: Floats, members: Mask) -> str:
    """A class's lowest and highest value, to as many digits as tell them from the next classes' values."""
    ends = np.unique([values[members].min(), values[members].max()])
    below = values[values < ends[0]].max(initial=-np.inf)
    above = values[values > ends[-1]].min(initial=np.inf)
    for digits in range(4, 18):
        rounded = [float(f"{value:.{digits}g}") for value in (below, *ends, above)]
        if len(set(rounded)) == len(rounded):
            break
    return " to ".join(f"{value:z.15g}".replace("-", "−") for value in rounded[1:-1])


def _quantiles(values: Floats, weights: Floats | None, shares: tuple[float, ...], among: Mask) -> Floats:
    """R's quantile of these people's values, or its svyquantile if there are weights."""
    if weights is None:
        return np.quantile(values[among], shares)
    return np.quantile(values[among], shares, weights=weights[among], method="inverted_cdf")


def _curve(values: Floats, weights: Floats | None, in_pile: Mask) -> Curve | None:
    """The knots lie among those outside a pile, or most of them would coincide."""
    knots = np.unique(_quantiles(values, weights, KNOT_QUANTILES, among=~in_pile))
    if len(knots) < FEWEST_KNOTS or len(values) < FEWEST_PEOPLE_FOR_A_CURVE:
        return None
    everyone = np.ones(len(values), bool)
    low, high, median = _quantiles(values, weights, (*CURVE_QUANTILES, 0.5), among=everyone)
    is_log = bool(values.min() > 0 and knots[-1] > ORDERS_APART * knots[1])
    # Further points between the knots keep the curve of a skewed exposure smooth where most people are.
    corners = np.unique([low, high, median, *knots])
    places = np.linspace(0, len(corners) - 1, CURVE_POINTS + 1)
    if is_log:
        grid = np.exp(np.interp(places, np.arange(len(corners)), np.log(corners)))
    else:
        grid = np.interp(places, np.arange(len(corners)), corners)
    return Curve(knots, np.union1d(grid, [median]), float(median), is_log)
