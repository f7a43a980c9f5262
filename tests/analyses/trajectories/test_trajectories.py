"""Trajectories, held to R on pbcseq, and to simulations in which the rate has a known effect or none."""

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOW_UP, same

from bacalc_bench import InputError, Scenario, Study, run_study, simulate_cohort, write_results
from bacalc_bench.analyses.trajectories import Trajectories
from bacalc_bench.analyses.trajectories.outcomes import Followed, rate_beyond_level
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.scoring.at_visits import VisitScores
from bacalc_bench.study.opening import settle_study

PBC_KEYS = {"visit": "day", "time": "futime", "time_unit": "days", "event": "status", "event_value": "2"}


@pytest.fixture
def run(tmp_path):
    def run_on(people, **keys):
        people.to_csv(tmp_path / "visits.csv", index=False)
        usual = {"visit": "month", "scores": ["clock:age"], "analyses": ["trajectories"]}
        return run_study(Study(data=[tmp_path / "visits.csv"], **usual | keys))

    return run_on


@pytest.fixture
def people():
    return simulate_cohort(Scenario(people=600, markers=3, visits=4, visit_years=2, rate_sd=0.8, dropout=0.15))


@pytest.fixture
def pbc(data_file):
    table = pd.read_csv(data_file("cohorts/pbcseq.csv"))
    return table.assign(clock=np.log(table["bili"])).sample(frac=1, random_state=0)


def said(results):
    (section,) = [section for section in results.sections if section.title == "Trajectories"]
    return " ".join([*(verdict.text for verdict in section.verdicts), *section.notes])


def rates(results):
    return results.findings.of(Trajectories).rates


def test_the_values_of_pbcseq(run, pbc):
    tables = run(pbc, scores=["clock:score"], **PBC_KEYS).tables
    row = tables["trajectories"].iloc[0]
    assert row[["n", "seen_again", "visits"]].tolist() == [312, 285, 1945]
    same(row[["intercept", "rate", "se"]], [0.495724, 0.177505, 0.012419], 5e-6)
    same(row[["intercept_sd", "rate_sd", "residual_sd"]], [0.99902, 0.17173, 0.34896], 1e-4)
    same(row["correlation"], 0.418, 5e-4)
    same(tables["time_varying"].loc[0, ["coefficient", "se"]], [1.4654857, 0.0941572], 1e-7)


def test_the_landmark_of_pbcseq_against_r(r, run, pbc):
    expected = r(
        """function(d) { library(survival)
        d <- d[d$futime > 1100 & d$day <= 1100, ]; d$t <- d$day / 365.25
        d$y <- resid(lm(clock ~ (age + sex) * t, d))
        own <- coef(nlme::lme(y ~ t, random = ~ t | id, data = d, control = list(msTol = 1e-12, niterEM = 500)))
        first <- d[match(rownames(own), d$id), ]; first$rate <- own$t; first$level <- own[[1]] + own$t * 1100 / 365.25
        m <- coxph(Surv(futime - 1100, status == 2) ~ rate + level + age + sex, first)
        unname(c(m$n, m$nevent, coef(m)[1], sqrt(vcov(m)[1, 1]))) }""",
        pbc[["id", "futime", "status", "day", "age", "sex", "clock"]],
    )
    table = run(pbc, scores=["clock:score"], landmark=1100, analyses=[], **PBC_KEYS).tables["landmark"]
    same(table.loc[0, ["n", "deaths", "coefficient"]], expected[:3], 1e-4)
    # R takes the fitted levels as known.
    assert expected[3] < table.loc[0, "se"] < 1.2 * expected[3]


def test_known_rates_are_recovered(run, people):
    results = run(people)
    row = results.tables["trajectories"].iloc[0]
    assert row["rate_low"] < 1 < row["rate_high"]
    assert row["rate_sd_low"] < 0.8 < row["rate_sd_high"]
    first = people.groupby("id").first()
    last = people.groupby("id").last()
    change = (last - first)[last["month"] > 0]
    noise = change["clock"] - change["true_age"]
    assert row["noise_share"] == pytest.approx(noise.var() / (change["clock"] - change["age"]).var(), abs=0.07)
    own = rates(results)
    assert own["id"].astype(int).tolist() == first.index.tolist()
    assert 0.92 < first["true_rate"].reset_index(drop=True).between(own["rate_low"], own["rate_high"]).mean() < 0.98


def test_someone_seen_once_keeps_a_rate_that_is_less_certain(run, people):
    own = rates(run(people))
    once = own[own["visits"] == 1]
    assert once["seen_rate"].isna().all()
    assert once["rate_se"].min() > own.loc[own["visits"] == 4, "rate_se"].max()


def landmark_z(seed, rate_effect):
    """The hazard after 6 years follows the true level at that time, and the rate by `rate_effect`."""
    random = np.random.default_rng(seed)
    size = 4000
    age = random.uniform(20, 85, size)
    rate = random.normal(0, 0.8, size)
    level = random.normal(0, 5, size)
    hazard = 0.05 * np.exp(0.15 * (level + 6 * rate) + rate_effect * rate + 0.05 * (age - 50))
    lifetime = random.exponential(1 / hazard)
    table = pd.DataFrame(
        {"id": range(size), "age": age, "time": 6.001 + np.minimum(lifetime, 10), "death": lifetime < 10}
    )
    table = pd.concat([table.assign(year=year) for year in (0.0, 2.0, 4.0, 6.0)])
    clock = (age + level)[table["id"]] + (1 + rate[table["id"]]) * table["year"].to_numpy()
    clock += random.normal(0, 6, len(table))
    study = Study(data=["drawn"], scores=["clock"], visit="year", time="time", time_unit="years", event="death")
    cohort = settle_study(study, Dataset.of(table), train=None).cohort_to_analyse([])
    scores = VisitScores(clock, clock, imputed=np.zeros(len(clock), bool))
    effect = rate_beyond_level("clock", scores, Followed.of(cohort), landmark=6).capped
    return effect.coefficient / effect.error


def test_the_landmark_finds_no_effect_where_there_is_none():
    z = np.array([landmark_z(seed, rate_effect=0) for seed in range(40)])
    assert abs(z.mean()) < 0.4
    assert np.count_nonzero(np.abs(z) > 1.96) <= 5


def test_the_landmark_finds_an_effect_where_there_is_one():
    assert landmark_z(0, rate_effect=0.8) > 3


def test_visits_after_the_landmark_change_nothing(run, people):
    changed = people.assign(clock=people["clock"] + 500 * people["death"] * (people["month"] > 48))
    first, second = (run(table, landmark=48, **FOLLOW_UP).tables["landmark"] for table in (people, changed))
    same(first[["n", "coefficient", "capped_coefficient"]], second[["n", "coefficient", "capped_coefficient"]])


def test_follow_up_may_count_from_each_visit(run, people):
    people = people[(people["id"] > 100) | (people["month"] > 0)]
    from_each = people.assign(time=people["time"] - people["month"])
    first, second = (run(table, **FOLLOW_UP).tables["time_varying"] for table in (people, from_each))
    same(first[["deaths", "coefficient"]], second[["deaths", "coefficient"]])


def test_a_clock_that_is_trained_on_noise_predicts_nothing(run, people):
    names = [f"m{number}" for number in range(25)]
    people[names] = np.random.default_rng(0).normal(size=(601, 25))[people["id"]]
    results = run(people, methods=["phenoage"], scores=[], markers=names, **FOLLOW_UP)
    assert results.tables["time_varying"].loc[0, "p"] > 0.05


def test_one_wild_score_decides_nothing(run, people):
    wild = people.copy()
    wild.loc[1, "clock"] = 5000
    results = run(wild, **FOLLOW_UP)
    expected = run(people, **FOLLOW_UP)
    same(results.tables["trajectories"]["capped_rate_sd"], expected.tables["trajectories"]["rate_sd"], 0.05)
    latest = results.tables["time_varying"].iloc[0]
    assert latest["capped_hr_per_year_low"] > 1.05 > latest["hr_per_year"]
    assert rates(results)["rate"][1:].corr(rates(expected)["rate"]) > 0.98


def test_two_visits_give_the_mean_rate_alone(run, people):
    results = run(people[people["month"] <= 24], landmark=24, **FOLLOW_UP)
    assert "that takes a third visit" in said(results)
    assert "The rate of clock cannot be tested" in said(results)
    assert rates(results)["rate"].isna().all()


def test_rates_that_do_not_differ_are_not_claimed_to_be_known(run):
    results = run(simulate_cohort(Scenario(people=200, markers=1, visits=3, rate_sd=0)))
    assert "no differences between people's rates" in said(results)
    assert rates(results)["rate_se"].min() > results.tables["trajectories"].loc[0, "rate_sd_high"] / 2


def test_a_survey_weights_people(run, people):
    people["w"] = np.where(people["true_rate"] > 1, 9, 1) * (people["id"] > 10)
    results = run(people, weights="w", landmark=48, **FOLLOW_UP)
    row = results.tables["trajectories"].iloc[0]
    first = people.groupby("id").first()
    assert row["rate_low"] < np.average(first["true_rate"], weights=first["w"]) < row["rate_high"]
    assert row["rate_low"] > 1.2
    assert row["n"] == 590
    assert results.tables["landmark"]["weighted"].all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"visit": None}, "--visit"),
        ({"visit": "wave", "age": "entry"}, "may only number them"),
        ({"landmark": 48}, "Give --time"),
        ({"landmark": 12, **FOLLOW_UP}, "Choose a later one"),
        ({"landmark": 480, **FOLLOW_UP}, "Choose an earlier one"),
    ],
)
def test_a_study_that_cannot_answer_stops(run, people, keys, message):
    people = people.assign(wave=people["month"] // 24 + 1, entry=people.groupby("id")["age"].transform("min"))
    with pytest.raises(InputError, match=message):
        run(people, **keys)


def test_the_report_has_the_rates_and_keeps_a_users_names_as_text(run, people, tmp_path):
    results = run(people.rename(columns={"clock": "<b>$x$"}), scores=["<b>$x$:rate"], landmark=48, **FOLLOW_UP)
    page = write_results(results, tmp_path / "report").read_text("utf-8")
    assert "&lt;b&gt;$x$ changes by" in page
    assert len(pd.read_csv(tmp_path / "report" / "rates.csv")) == 600
    assert results.figure("trajectories", "single").source["path"].nunique() == 60


def test_a_shrunk_score_is_not_set_against_the_calendar(run, people):
    results = run(people, scores=[], methods=["stack"])
    assert results.tables["trajectories"]["rate_high"].item() < 1
    assert "than the calendar" not in said(results)
    (section,) = [section for section in results.sections if section.title == "Trajectories"]
    assert "Stacked age is drawn towards the mean age" in section.verdicts[0].headline
