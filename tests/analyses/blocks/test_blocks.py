"""What each block adds."""

import numpy as np
import pytest
from helpers import same
from layered import BLOCKS, TELLING, columns_of, layered_people, mean_error
from scipy.stats import norm, sem

from bacalc_bench import Study, run_study, write_results

PEOPLE = layered_people(people=300, markers=40)


def run(people, folder, **keys):
    people.to_csv(folder / "people.csv", index=False)
    return run_study(Study(data=[folder / "people.csv"], **{"blocks": BLOCKS, "set": {"folds": 4}, **keys}))


def verdicts(results):
    (section,) = [section for section in results.sections if "blocks" in section.tables]
    return " ".join(verdict.text for verdict in section.verdicts)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    people = PEOPLE.copy()
    people.loc[:49, columns_of(people, "W")] = np.nan
    return run(people, tmp_path_factory.mktemp("blocks"))


def test_the_error_is_that_of_the_scores(results):
    errors = (results.scores["stack"] - PEOPLE["age"]).abs()
    found = results.tables["stack_errors"].iloc[0]
    same(found["mae"], errors.mean())
    same(found[["mae_low", "mae_high"]], norm.interval(0.95, errors.mean(), sem(errors)))


def test_what_a_block_adds_is_what_a_stack_without_it_loses(results):
    score = results.scored["stack"]
    hidden = score.sample.x.copy()
    hidden[:, score.model.block_columns(score.sample.names)["strong"]] = np.nan
    without = np.empty(len(PEOPLE))
    for fold, model in enumerate(score.model.fits_["All"].fold_models):
        rows = score.fold_of_row == fold
        without[rows] = model.score(hidden[rows], score.sample.age[rows], offsets=np.zeros(131))["score"]
    adds = results.tables["blocks"].set_index("block")["adds"]
    same(adds["strong"], mean_error(without, PEOPLE) - mean_error(score.values, PEOPLE))


def test_each_block_is_judged_among_those_who_have_it(results):
    assert results.tables["blocks"]["n"].tolist() == [300, 250, 300]
    assert "strong adds" in verdicts(results)
    assert "noise." in verdicts(results).partition("Nothing clear is added by")[2]


def test_the_telling_markers_lead_the_table(results):
    leading = results.tables["block_markers"].head(TELLING)
    assert set(leading["marker"]) == {f"S::m{number}" for number in range(TELLING)}
    assert (leading["years_per_sd"] > 0).all()
    assert (leading["share_of_folds"] == 1).all()


@pytest.mark.parametrize("name", ["blocks", "block_markers"])
def test_the_figures_have_their_source_data(results, name):
    assert set(results.figure(name, width="single").source["block"]) >= {"strong", "weak"}


def test_with_ages_shuffled_the_report_says_that_nothing_was_found(tmp_path):
    random = np.random.default_rng(0)
    people = PEOPLE.assign(age=random.permutation(PEOPLE["age"]), time=random.random(300), death=PEOPLE["id"] % 2)
    results = run(people, tmp_path, time="time", time_unit="years", event="death", exposures=["N::m0"])
    assert "finds nothing" in write_results(results, tmp_path / "report").read_text("utf-8")


def test_plain_markers_are_one_block(tmp_path):
    results = run(PEOPLE, tmp_path, blocks={}, methods=["stack"], markers=columns_of(PEOPLE, "S"), by="sex")
    assert results.tables["blocks"]["block"].tolist() == ["markers"]
    assert set(results.tables["block_markers"]["group"]) == {"male", "female"}
