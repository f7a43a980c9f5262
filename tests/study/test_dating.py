"""With --visit: each visit's time and age, what is frozen at first visits, and the rows that cannot be right."""

import numpy as np
import pandas as pd
import pytest
from helpers import CLEAN_PANEL, FOLLOW_UP, csv, same

from bacalc_bench import InputError, Scenario, Study, run_study, simulate_cohort


@pytest.fixture
def people():
    """Visits at 0, 24 and 48 months, in no order, each with its own age."""
    table = simulate_cohort(Scenario(people=250, visits=3, visit_years=2, mortality=3))
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.fixture
def run(tmp_path):
    def run_on(table, **keys):
        table.to_csv(tmp_path / "visits.csv", index=False)
        usual = {"visit": "month", "markers": CLEAN_PANEL, "methods": ["kdm"], "analyses": []}
        return run_study(Study(data=[tmp_path / "visits.csv"], **usual | keys))

    return run_on


def at_entry(people):
    return people.assign(age=people.groupby("id")["age"].transform("min"))


def test_the_age_at_entry_gives_the_scores_of_the_age_at_the_visit(run, people):
    columns = ["kdm", "kdm_accel", "clock_accel"]
    keys = {"scores": ["clock"]}
    same(run(at_entry(people), **keys).scores[columns], run(people, **keys).scores[columns])


def test_score_takes_the_age_at_the_visit_too(cli, people):
    people.to_csv("own.csv", index=False)
    at_entry(people).to_csv("entry.csv", index=False)
    own, entry = (cli("score", name, "--method", "kdm", "--visit", "month") for name in ("own.csv", "entry.csv"))
    same(csv(entry.out)["kdm"], csv(own.out)["kdm"])
    assert "'age' is the age at entry" in entry.err


def test_a_saved_model_takes_the_age_at_the_visit_from_its_own_column(cli, people):
    at_entry(people).rename(columns={"age": "years old"}).to_csv("entry.csv", index=False)
    fitted = cli(
        "score", "entry.csv", "--visit", "month", "--method", "kdm", "--age", "years old", "--save-model", "m.json"
    )
    same(csv(cli("score", "entry.csv", "--visit", "month", "--model", "m.json").out)["kdm"], csv(fitted.out)["kdm"])


def test_one_slip_does_not_make_an_age_at_entry_an_age_at_the_visit(run, people):
    slipped = at_entry(people)
    row = people.index[people["month"] == 24][0]
    slipped.loc[row, "age"] += 1
    same(np.delete(run(slipped).cohort.visits.age, row), people["age"].drop(row))


def test_age_and_sex_may_stand_in_the_first_row_alone(run, people):
    sparse = people.copy()
    sparse.loc[people["month"] > 0, ["age", "sex"]] = np.nan
    same(run(sparse, by="sex").scores["kdm"], run(people, by="sex").scores["kdm"])


@pytest.mark.parametrize(
    ("values", "keys", "source"),
    [
        (["Baseline", "Month 24", "year 4"], {}, "times"),
        (["2001-01-01", "2003-01-01 12:00", "2005-01-01"], {}, "dates"),
        ([20010301, 20030301, 20050301], {}, "dates"),
        ([0, 730.5, 1461], {"time_unit": "days"}, "times"),
        ([2006, 2008, 2010], {"time_unit": "months"}, "times"),
        (["V1", "V2", "V10"], {}, "ages"),
        ([0, 1, 2], FOLLOW_UP, "ages"),
    ],
)
def test_the_time_since_entry(run, people, values, keys, source):
    people["when"] = people["month"].map(dict(zip([0, 24, 48], values, strict=True)))
    visits = run(people, visit="when", **keys).cohort.visits
    same(visits.years, people["month"] / 12, 0.5 / 365)
    assert visits.time_source == source
    assert visits.occasions.codes.tolist() == (people["month"] // 24).tolist()


def test_where_can_leave_out_a_label_that_is_not_understood(run, people):
    people["when"] = people["month"].map({0: "BL", 24: "M24", 48: "Unscheduled"})
    visits = run(people, visit="when", where={"month": (0, 24)}, **FOLLOW_UP).cohort.visits
    assert visits.occasions.labels == ("BL", "M24")


def test_someone_who_missed_baseline_keeps_their_time_since_entry(run, people):
    late = people[(people["id"] > 20) | (people["month"] > 0)]
    visits = run(at_entry(people).loc[late.index]).cohort.visits
    same(visits.years, late["month"] / 12)
    same(visits.age, late["age"])


def test_the_labels_of_a_stata_file_give_the_times(people, tmp_path):
    coded = people.assign(wave=(people.pop("month") // 24 + 1).astype(int))
    coded.to_stata(tmp_path / "v.dta", value_labels={"wave": {1: "Baseline", 2: "Month 24", 3: "Month 48"}})
    visits = run_study(Study(data=[tmp_path / "v.dta"], visit="wave", scores=["clock"], analyses=[])).cohort.visits
    same(visits.years, 2 * (coded["wave"] - 1))
    assert visits.time_source == "times"


@pytest.mark.parametrize("impute", ["median", "mean", "knn", "knn-sklearn", "mice"])
def test_nothing_depends_on_a_later_visit(run, people, impute):
    people.loc[::7, "sbp"] = np.nan
    is_last = people["month"] == 48
    changed = people.assign(sbp=people["sbp"] + 30 * is_last, bun=people["bun"] + 5 * is_last)
    earlier = run(people[~is_last], impute=impute).scores["kdm"]
    same(run(changed, impute=impute).scores["kdm"][~is_last], earlier)


def test_two_rows_for_one_visit_name_the_person(run, people):
    twice = pd.concat([people, people[people["id"] == 2].head(1)])
    with pytest.raises(InputError, match="a visit that person '2' already has"):
        run(twice)


@pytest.mark.parametrize(
    ("time", "death", "message"),
    [
        ([30, 30, 30], [1, 1, 1], "'48' is a visit after the death of person '2'"),
        ([47, 47, 47], [1, 1, 1], "after the death of person '2'"),
        ([60, 60, 60], [0, 0, 1], "an event that the first visit of person '2' does not have"),
        ([24, 48, 60], [0, 0, 0], "a longer follow-up than the first visit of person '2'"),
    ],
)
def test_rows_that_contradict_the_follow_up_name_the_person(run, people, time, death, message):
    rows = people[people["id"] == 2].sort_values("month").index
    people.loc[rows, "time"] = time
    people.loc[rows, "death"] = death
    with pytest.raises(InputError, match=message):
        run(people, **FOLLOW_UP)


@pytest.mark.parametrize("keys", [{"event_value": "2"}, {"event_value": "1=relapse", "competing": ["2=death"]}])
def test_a_death_may_be_one_code_among_several(run, people, keys):
    people["status"] = np.where(people["id"] % 9 == 0, 1, 2 * people.pop("death"))
    people.loc[people["id"] == 2, ["time", "status"]] = [30, 2]
    with pytest.raises(InputError, match="after the death of person '2'"):
        run(people, **FOLLOW_UP | {"event": "status"} | keys)


@pytest.mark.parametrize(("time", "event", "happened"), [(48, "death", 1), (30, "death", 0), (30, "stroke", 1)])
def test_a_visit_may_be_on_the_day_of_death_or_after_another_end(run, people, time, event, happened):
    people.loc[people["id"] == 2, ["time", "death"]] = [time, happened]
    results = run(people.rename(columns={"death": event}), **FOLLOW_UP | {"event": event})
    assert len(results.cohort.visits) == len(people)
