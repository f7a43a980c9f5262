"""A trial's arms and schedule, as people record them."""

import numpy as np
import pandas as pd
import pytest
from helpers import same

from bacalc_bench import InputError


def effects(results):
    return results.tables["trial_effects"][["effect", "se", "n"]]


def with_dates(trial):
    """Each person starts on a day of their own, and comes back after whole calendar months."""
    starts = pd.Timestamp("2019-01-01") + pd.to_timedelta(trial["id"] * 3, "D")
    dates = [start + pd.DateOffset(months=month) for start, month in zip(starts, trial["month"], strict=True)]
    return trial.assign(when=dates)


SPELLINGS = {
    "shuffled": lambda trial: trial.assign(when=trial["month"]).sample(frac=1, random_state=0),
    "labels": lambda trial: trial.assign(when=trial["month"].map({0: "Baseline", 12: "Month 12", 24: "Month 24"})),
    "numbered": lambda trial: trial.assign(when=trial["month"] // 12 + 1),
    "dates": with_dates,
    "calendar years": lambda trial: trial.assign(when=2010 + trial["id"] % 3 + trial["month"] // 12),
    "arm at baseline only": lambda trial: trial.assign(when=trial["month"], arm=trial["arm"][trial["month"] == 0]),
    "arm in mixed case": lambda trial: trial.assign(
        when=trial["month"], arm=trial["arm"].where(trial["month"] == 0, trial["arm"].str.upper())
    ),
    "after screening": lambda trial: pd.concat(
        [
            trial.assign(when=trial["month"]),
            trial.query("month == 0").eval("when = -1 - id % 3").assign(clock=trial["age"] + 1),
        ]
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_way_of_recording_a_trial_gives_the_same_effects(trial, analyse, spelling):
    same(effects(analyse(SPELLINGS[spelling](trial), visit="when")), effects(analyse(trial)))


@pytest.mark.parametrize("control", ["0", "0.0", 0])
def test_a_numbered_control_in_any_spelling(trial, analyse, control):
    numbered = trial.assign(arm=trial["arm"].map({"control": 0.0, "treatment 1": 1.0, "treatment 2": 2.0}))
    same(effects(analyse(numbered, control=control)), effects(analyse(trial, control="CONTROL")))


def test_someone_who_missed_the_baseline_is_left_out(trial, analyse):
    latecomers = trial["id"].isin(trial.query("month == 24")["id"][:20])
    results = analyse(trial[~latecomers | (trial["month"] > 0)])
    same(effects(results), effects(analyse(trial[~latecomers])))
    assert any("20 with no baseline visit" in note for note in results.notes)


@pytest.mark.parametrize("first", [0, 1])
def test_a_later_visit_is_no_baseline_even_if_most_people_start_there(trial, analyse, first):
    trial["visit"] = trial["month"] // 12 + first
    has_baseline = trial["id"] % 4 == 0
    results = analyse(trial[has_baseline | (trial["month"] > 0)], visit="visit")
    same(effects(results), effects(analyse(trial[has_baseline])))


def test_an_unscheduled_visit_is_left_out(trial, analyse):
    results = analyse(pd.concat([trial, trial.head(1).assign(month=5)]))
    same(effects(results), effects(analyse(trial)))
    assert any("times that few people share: 1" in note for note in results.notes)


@pytest.mark.parametrize("days_off", [1, 60])
def test_visits_that_people_do_not_share_are_refused(trial, analyse, days_off):
    slips = np.random.default_rng(0).integers(-days_off, days_off + 1, len(trial))
    trial["day"] = np.where(trial["month"] > 0, trial["month"] * 30 + slips, 0)
    with pytest.raises(InputError, match="scheduled visits that people share"):
        analyse(trial, visit="day")


def test_an_arm_that_changes_names_the_person(trial, analyse):
    row = trial.query("month == 24 and arm == 'control'").index[0]
    trial.loc[row, "arm"] = "treatment 1"
    with pytest.raises(InputError, match=f"another arm than person '{trial.loc[row, 'id']}'"):
        analyse(trial)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"control": "placebo"}, "'placebo' is not an arm. 'arm' holds control, treatment 1, treatment 2"),
        ({"control": None}, "with --control. 'arm' holds control, treatment 1, treatment 2"),
        ({"arm": None}, "Name it with --arm"),
        ({"visit": None}, "with --visit"),
        ({"arm": "true_age"}, "too many for a trial's arms"),
        ({"where": {"arm": "control"}}, "a control arm and at least one other"),
        ({"where": {"clock": (60, 200)}}, "would bias a trial"),
        ({"where": {"month": 0}}, "visits after the baseline"),
        ({"methods": ["kdm"], "by": "arm"}, "fitted in each arm"),
    ],
)
def test_a_faulty_design_is_refused(trial, analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse(trial, **keys)


def test_people_can_be_chosen_by_their_first_visit(trial, analyse):
    chosen = trial["id"].isin(trial.query("month == 0 and clock >= 50")["id"])
    same(effects(analyse(trial, validate_where={"clock": (50, 200)})), effects(analyse(trial[chosen])))


def test_the_command_line_stops_before_writing(trial, cli, tmp_path):
    trial.to_csv("trial.csv", index=False)
    done = cli("run", "trial.csv", "--visit", "month", "--arm", "arm", "--control", "placebo", "--out", "report")
    assert done.status == 2
    assert "'placebo' is not an arm" in done.err
    assert not (tmp_path / "report" / "report.html").exists()
