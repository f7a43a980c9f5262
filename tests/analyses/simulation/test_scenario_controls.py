"""Each control of the generator gives a cohort a trait that the default cohort lacks."""

import numpy as np
import pytest

from bacalc_bench import Scenario, simulate_cohort
from bacalc_bench.data.cohorts.synthetic_model import MARKERS


def ages_are_bunched(people):
    return people["age"].std() < 11


def most_are_young(people):
    return people["age"].skew() > 0.5


def noise_is_correlated(people):
    sbp_noise = people["sbp"] - MARKERS["sbp"].slope * people["true_age"]
    bun_noise = people["bun"] - MARKERS["bun"].slope * people["true_age"]
    return sbp_noise.corr(bun_noise) == pytest.approx(0.6, abs=0.05)


def sbp_bends(people):
    quadratic_term = np.polyfit(people["true_age"], people["sbp"], 2)[0]
    return quadratic_term == pytest.approx(0.5 / 40, rel=0.15)


def a_fifth_is_missing(people):
    return people["sbp"].isna().mean() == pytest.approx(0.2, abs=0.03)


def the_old_lack_values(people):
    return people.loc[people["sbp"].isna(), "age"].mean() > 60


def high_values_are_missing(people):
    return people["totchol"].mean() < 195


def nobody_dies(people):
    return people["death"].sum() == 0


def has_29_markers(people):
    return "marker_29" in people


@pytest.mark.parametrize(
    ("scenario", "trait"),
    [
        (Scenario(ages="bell"), ages_are_bunched),
        (Scenario(ages="skewed"), most_are_young),
        (Scenario(correlation=0.6), noise_is_correlated),
        (Scenario(curvature=1), sbp_bends),
        (Scenario(missing=0.2), a_fifth_is_missing),
        (Scenario(missing=0.2, mechanism="age"), the_old_lack_values),
        (Scenario(missing=0.2, mechanism="value"), high_values_are_missing),
        (Scenario(mortality=0), nobody_dies),
        (Scenario(markers=29), has_29_markers),
    ],
)
def test_each_control_of_the_generator(scenario, trait):
    assert trait(simulate_cohort(scenario))
    assert not trait(simulate_cohort())
