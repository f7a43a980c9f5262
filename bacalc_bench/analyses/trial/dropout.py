"""Who left a trial, and what they were like at baseline."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.analyses.characteristics import PEOPLE, Characteristic, describe_groups
from bacalc_bench.analyses.trial.schedule import Occasion
from bacalc_bench.data.follow_up import FollowUp
from bacalc_bench.support.arrays import Mask

STAYED = "stayed"
DROPPED_OUT = "dropped_out"


@dataclass(frozen=True, eq=False)
class Attendance:
    """At one visit, who was `seen` with any score, and who `is_gone`: seen neither then nor ever after."""

    occasion: Occasion
    seen: Mask
    is_gone: Mask


def attendances(occasions: list[Occasion], is_scored: Mask) -> list[Attendance]:
    """`is_scored` marks the cohort's visits that have any score. A blank row is a visit that was missed."""
    found = []
    is_gone = np.ones(len(occasions[0].positions), bool)
    for occasion in reversed(occasions):
        seen = occasion.attended & is_scored[occasion.positions]
        is_gone = is_gone & ~seen
        found.append(Attendance(occasion, seen, is_gone))
    return found[::-1]


def count_dropout(attendance: list[Attendance], arms: dict[str, Mask], follow_up: FollowUp | None) -> pd.DataFrame:
    """A row for each visit and arm. `deaths` are among those who dropped out, and `p` compares the arms' shares."""
    rows = []
    for visit in attendance:
        gone = [int(np.sum(members & visit.is_gone)) for members in arms.values()]
        stayed = [int(np.sum(members & ~visit.is_gone)) for members in arms.values()]
        p_value = _p_of_equal_shares(gone, stayed)
        for label, members in arms.items():
            enrolled = int(np.count_nonzero(members))
            seen = int(np.count_nonzero(members & visit.seen))
            dropped_out = int(np.count_nonzero(members & visit.is_gone))
            row = {
                "visit": visit.occasion.label,
                "arm": label,
                "enrolled": enrolled,
                "seen": seen,
                "missed": enrolled - seen - dropped_out,
                DROPPED_OUT: dropped_out,
                "share": dropped_out / enrolled,
            }
            if follow_up is not None and not np.isnan(visit.occasion.years):
                has_died = (follow_up.event == 1) & (follow_up.months <= 12 * visit.occasion.years)
                row["deaths"] = int(np.count_nonzero(members & visit.is_gone & has_died))
            rows.append(row | {"p": p_value})
    return pd.DataFrame(rows)


def _p_of_equal_shares(gone: list[int], stayed: list[int]) -> float:
    """Fisher's exact test for two arms, and the chi-squared test for more."""
    from scipy import stats

    if len(gone) < 2 or not any(gone) or not any(stayed):
        return np.nan
    if len(gone) == 2:
        return float(stats.fisher_exact([gone, stayed]).pvalue)
    return float(stats.chi2_contingency([gone, stayed]).pvalue)


def compare_at_baseline(
    attendance: list[Attendance], arms: dict[str, Mask], characteristics: list[Characteristic]
) -> pd.DataFrame:
    """For each visit and arm, the baseline means or shares of those who had dropped out and of the others."""
    rows = []
    for visit in attendance:
        for label, members in arms.items():
            groups = {STAYED: members & ~visit.is_gone, DROPPED_OUT: members & visit.is_gone}
            if all(group.any() for group in groups.values()):
                compared = _side_by_side(describe_groups(characteristics, groups, weights=None))
                rows += [{"visit": visit.occasion.label, "arm": label, **row} for row in compared]
    return pd.DataFrame(rows)


def _side_by_side(described: pd.DataFrame) -> list[dict[str, object]]:
    """The two groups in one row, with their difference over the root of the mean of their variances."""
    records = described[described["characteristic"] != PEOPLE].to_dict("records")
    rows = []
    for stayed, gone in zip(records[::2], records[1::2], strict=True):
        if np.isnan(stayed["share"]):
            means = [stayed["mean"], gone["mean"]]
            variances = [stayed["sd"] ** 2, gone["sd"] ** 2]
        else:
            means = [stayed["share"], gone["share"]]
            variances = [share * (1 - share) for share in means]
        sd = np.sqrt(np.mean(variances))
        difference = (means[1] - means[0]) / sd if sd > 0 else np.nan
        name = stayed["characteristic"]
        rows.append(
            {"characteristic": name, STAYED: means[0], DROPPED_OUT: means[1], "standardised_difference": difference}
        )
    return rows
