"""The mean of a score at each year of age, and the rule by which thin ages borrow people from their neighbours."""

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers, Mask

FEWEST_OF_AN_AGE = 20
# Tables by age have a row for each year from 0 to 130.
YEARS = 131


def whole_years(age: Floats) -> Integers:
    return age.astype(int)


def age_windows(years: Integers, fewest: int = FEWEST_OF_AN_AGE) -> Mask:
    """Mark, in a row for each year of age, the years that stand for it: itself, widened to hold the `fewest` people."""
    people_younger_than = np.concatenate([[0], np.cumsum(np.bincount(years, minlength=YEARS))])
    # In these tables a row is the age at a window's centre, and a column is how far the window reaches either way.
    centre = np.arange(YEARS)[:, None]
    reach = np.arange(YEARS)
    youngest = np.maximum(centre - reach, 0)
    past_oldest = np.minimum(centre + reach + 1, YEARS)
    people_within = people_younger_than[past_oldest] - people_younger_than[youngest]
    holds_enough = people_within >= min(fewest, len(years))
    shortest_reach = np.argmax(holds_enough, axis=1)

    years_apart = np.abs(centre - np.arange(YEARS))
    return years_apart <= shortest_reach[:, None]


def mean_by_age(values: Floats, years: Integers, windows: Mask | Floats | None = None) -> Floats:
    """Average `values` within each year's window. Passing `windows` saves working them out again."""
    if windows is None:
        windows = age_windows(years)
    totals = windows @ np.bincount(years, weights=values, minlength=YEARS)
    people = windows @ np.bincount(years, minlength=YEARS)
    return totals / people
