"""The method `stack`, through Python."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import same
from layered import BLOCKS, TELLING, columns_of, layered_people, mean_error
from sklearn.model_selection import KFold

from bacalc_bench import InputError, Stack, load_model
from bacalc_bench.methods.stack import training

pytestmark = pytest.mark.filterwarnings("ignore::bacalc_bench.BacalcWarning")
PEOPLE = layered_people()
NEW = layered_people(people=500, seed=1)


def fitted(people, **options):
    return Stack(**{"blocks": BLOCKS, "folds": 4, **options}).fit(people)


def out_of_fold(people):
    model = fitted(people)
    return model.score_training(model.read(people, training=True))


@pytest.fixture(scope="module")
def model():
    return fitted(PEOPLE)


def test_it_comes_near_a_regression_that_is_told_which_markers_count(model):
    telling = [f"{letter}::m{number}" for letter in "SW" for number in range(TELLING)]
    slopes = np.linalg.lstsq(PEOPLE[telling].assign(one=1), PEOPLE["age"])[0]
    told = NEW[telling].assign(one=1) @ slopes
    assert mean_error(model.predict(NEW), NEW) < 1.05 * mean_error(told, NEW)


def test_the_telling_markers_are_selected_and_the_block_of_noise_is_not(model):
    blocks = model.fits_["All"].final.blocks
    selected = {model.panel()[column] for column in blocks["strong"].scaling.columns}
    assert {f"S::m{number}" for number in range(TELLING)} <= selected
    assert list(blocks) == ["strong", "weak"]


def test_who_lacks_a_block_is_scored_as_by_a_stack_that_never_had_it(model):
    without = NEW.drop(columns=columns_of(NEW, "S"))
    details = model.details(without)
    expected = fitted(PEOPLE, blocks={"weak": "W::*"}).predict(without)
    assert mean_error(details["score"], NEW) < 1.05 * mean_error(expected, NEW)
    assert set(details["note"]) == {"scored without: strong"}


@pytest.mark.parametrize("lacking", ["", "S", "W"])
def test_the_acceleration_does_not_go_with_age_whichever_blocks_a_person_has(model, lacking):
    acceleration = model.acceleration(NEW.drop(columns=columns_of(NEW, *lacking)))
    assert abs(acceleration.corr(NEW["age"])) < 0.2
    assert abs(acceleration.mean()) < 1.5


def test_blocks_that_nobody_had_together_still_add_up():
    apart = layered_people(people=400)
    apart.loc[::2, columns_of(apart, "S")] = np.nan
    apart.loc[1::2, columns_of(apart, "W")] = np.nan
    model = fitted(apart)
    strong_alone = model.predict(NEW.drop(columns=columns_of(NEW, "W")))
    assert mean_error(model.predict(NEW), NEW) < mean_error(strong_alone, NEW)


def test_scattered_gaps_do_not_draw_scores_to_the_mean_age(model):
    markers = columns_of(NEW, "S", "W")
    with_gaps = NEW.copy()
    with_gaps[markers] = NEW[markers].mask(np.random.default_rng(0).random(NEW[markers].shape) < 0.5)
    scores = model.predict(with_gaps)
    assert np.polyfit(scores, NEW["age"], 1)[0] == pytest.approx(1, abs=0.1)


def test_raw_intensities_with_zeros_and_dead_columns_do_as_well(model):
    def raw(people):
        markers = columns_of(people, "S", "W", "N")
        people = people.copy()
        people[markers] = np.exp(2 * people[markers] + 12).mask(people[markers] < -1, 0)
        return people.assign(**{"S::constant": 7.0, "W::empty": np.nan})

    assert mean_error(fitted(raw(PEOPLE)).predict(raw(NEW)), NEW) < 1.1 * mean_error(model.predict(NEW), NEW)


def test_who_has_no_value_at_all_gets_no_score(model):
    blank = NEW[:2].copy()
    blank.loc[0, columns_of(NEW, "S", "W", "N")] = np.nan
    details = model.details(blank)
    assert details["score"].isna().tolist() == [True, False]
    assert details["note"][0] == "no score: too many markers are missing"


def test_a_person_gets_one_score_alone_or_in_any_batch(model):
    some = NEW[:30].copy()
    some.loc[:9, columns_of(NEW, "S")] = np.nan
    some.loc[5:19, "W::m1"] = np.nan
    alone = pd.concat([model.details(some[row : row + 1]).drop(columns="note") for row in range(30)])
    same(alone, model.details(some)[["score", "accel"]])


def test_the_order_of_rows_and_columns_has_no_say():
    shuffled = PEOPLE.sample(frac=1, random_state=0).iloc[:, ::-1]
    same(out_of_fold(shuffled)["score"], out_of_fold(PEOPLE)["score"][shuffled.index], 1e-8)


def test_nothing_about_a_folds_ages_reaches_its_scores(model, monkeypatch):
    folds = model.fits_["All"].folds
    monkeypatch.setattr(training, "deal_folds", lambda *arguments: folds)
    changed = PEOPLE.assign(age=PEOPLE["age"].mask(folds == 0, 100 - PEOPLE["age"]))
    same(out_of_fold(changed)["score"][folds == 0], out_of_fold(PEOPLE)["score"][folds == 0])


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_persons_rows_share_a_fold(has_ids):
    twice = pd.concat([PEOPLE, PEOPLE])
    if has_ids:
        twice["age"] += np.repeat([0, 1], len(PEOPLE))
    else:
        twice = twice.drop(columns="id")
    first, second = fitted(twice).fits_["All"].folds.reshape(2, -1)
    assert first.tolist() == second.tolist()


def test_with_ages_shuffled_it_finds_nothing():
    shuffled = PEOPLE.assign(age=np.random.default_rng(0).permutation(PEOPLE["age"]))
    model = fitted(shuffled)
    assert "no block predicts age" in model.notes_[0]
    assert model.predict(NEW).std() == pytest.approx(0, abs=1e-9)


def test_a_group_may_lack_a_block():
    people = layered_people(people=300)
    people.loc[people["sex"] == 1, columns_of(people, "W")] = np.nan
    model = fitted(people, by="sex")
    assert model.predict(NEW).notna().all()
    assert any("(group male): the block 'weak' is not used" in note for note in model.notes_)


def test_a_saved_model_gives_the_same_and_holds_nothing_for_each_person(model, tmp_path):
    def lengths(part):
        if isinstance(part, dict):
            return {length for inner in part.values() for length in lengths(inner)}
        if isinstance(part, list):
            return {len(part)} | {length for inner in part for length in lengths(inner)}
        return set()

    model.save(tmp_path / "stack.json")
    without = NEW.drop(columns=columns_of(NEW, "W"))
    assert load_model(tmp_path / "stack.json").details(without).equals(model.details(without))
    assert len(PEOPLE) not in lengths(json.loads((tmp_path / "stack.json").read_text()))


def test_a_damaged_model_is_refused(model, tmp_path):
    model.save(tmp_path / "stack.json")
    content = json.loads((tmp_path / "stack.json").read_text())
    del content["sha256"]
    content["fits"]["All"]["blocks"][0]["slopes"][0] = None
    (tmp_path / "stack.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="'slopes' is not as it can have been saved"):
        load_model(tmp_path / "stack.json")


def test_a_block_on_another_scale_is_refused(model):
    unlogged = NEW.copy()
    unlogged[columns_of(NEW, "W")] = np.exp(NEW[columns_of(NEW, "W")] + 10)
    with pytest.raises(InputError, match="block 'weak' lie outside"):
        model.predict(unlogged)


def test_data_without_any_block_are_refused(model):
    with pytest.raises(InputError, match="no column of any block"):
        model.predict(NEW[["id", "age"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"impute": "median"}, "make up whole blocks"), ({"folds": 2}, "from 3 to 20"), ({"blocks": "S::*"}, "a table")],
)
def test_wrong_options(model, options, message):
    with pytest.raises(InputError, match=message):
        replace(model, **options).fit(PEOPLE)


def test_a_year_of_birth_is_refused_as_a_plain_marker():
    with pytest.raises(InputError, match="'born' is age in another form"):
        Stack(["S::m0", "born"]).fit(PEOPLE.assign(born=(2020 - PEOPLE["age"]).round()))


def test_too_few_people():
    with pytest.raises(InputError, match="needs 30 people"):
        fitted(PEOPLE[:25])


def test_on_qmdiab_it_beats_one_elastic_net_over_the_same_folds(data_file):
    from sklearn.linear_model import ElasticNetCV
    from sklearn.model_selection import cross_val_predict

    people = pd.read_csv(data_file("cohorts/qmdiab_people.csv"))
    for fluid in ("plasma", "urine", "saliva"):
        people = people.merge(pd.read_csv(data_file(f"cohorts/qmdiab_{fluid}.csv.gz")))
    folds = KFold(3, shuffle=True, random_state=0)
    scores = np.empty(len(people))
    for seen, unseen in folds.split(people):
        model = fitted(people.iloc[seen], blocks={"plasma": "P::*", "urine": "U::*", "saliva": "S::*"})
        scores[unseen] = model.predict(people.iloc[unseen])
    net = ElasticNetCV(alphas=np.geomspace(12, 0.24, 8), cv=3)
    of_net = cross_val_predict(net, people.filter(like="::"), people["age"], cv=folds)
    assert mean_error(scores, people) < mean_error(of_net, people)
