"""Visits as people label them."""

import numpy as np
import pytest
from helpers import same

from bacalc_bench.data.visit_labels import read_schedule

MONTH = 365.25 / 12


@pytest.mark.parametrize(
    ("labels", "days"),
    [
        (["Baseline", "Week 4", "month 12"], [0, 28, 365.25]),
        (["BL", "Ｍ６", "m12"], [0, 6 * MONTH, 365.25]),
        (["W0", "W4", "W12"], [0, 28, 84]),
        (["Y0", "Y1", "Y2"], [0, 365.25, 730.5]),
        (["baseline visit", "6-month follow-up", "1,5 years"], [0, 6 * MONTH, 18 * MONTH]),
        (["baseline_arm_1", "month_6_arm_1", "12_months_arm_1"], [0, 6 * MONTH, 365.25]),
        (["Visit 1 (baseline)", "Visit 2 (Week 2)", "V3 - week 10"], [0, 14, 70]),
        (["Day -14", "Day 0", "day-28"], [-14, 0, 28]),
        (["Screening", "Randomisation", "3mo"], [-1, 0, 3 * MONTH]),
    ],
)
def test_labels_that_state_a_time(labels, days):
    schedule = read_schedule(labels)
    assert schedule.are_days
    same(schedule.moments, days)


@pytest.mark.parametrize(
    "labels",
    [
        ["V1", "Visit 2", "v10"],
        ["baseline", "FU1", "follow-up 2"],
        ["pre", "post"],
        ["Pre-treatment", "Post-treatment"],
        ["T0", "T1", "T2"],
        ["W1", "W2", "W3"],
        ["baseline", "6", "12"],
        ["baseline", "month 6", "End of study"],
    ],
)
def test_labels_that_only_give_an_order(labels):
    schedule = read_schedule(labels)
    assert not schedule.are_days
    assert (np.diff(schedule.moments) > 0).all()


@pytest.mark.parametrize(
    "labels",
    [
        ["V2", "month 6"],
        ["V1", "FU1"],
        ["baseline", "unscheduled"],
        ["cycle 2 day 1", "cycle 1 day 8"],
        ["baseline", "2 weeks before"],
        ["baseline", "month 6-12"],
        ["baseline", "6-12 months"],
        ["2024-01-31"],
        ["12 May 2020"],
        ["2020年1月3日"],
    ],
)
def test_labels_that_are_open_to_doubt_are_not_read(labels):
    assert read_schedule(labels) is None
