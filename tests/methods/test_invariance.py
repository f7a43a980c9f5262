"""One set of checks for every plain method in the registry."""

import numpy as np
import pytest
from helpers import PANEL, same

from bacalc_bench import get_method, list_methods, load_cohort, load_model
from bacalc_bench.data.catalogue import catalogue

pytestmark = pytest.mark.filterwarnings("ignore:Bortz clock is not the whole clock")
PLAIN = [entry.name for entry in list_methods() if entry.is_plain]


def with_every_clocks_markers(people):
    """The demo has Levine's markers only. The other published clocks get theirs at random, about typical values."""
    random = np.random.default_rng(0)
    for name in [*get_method("gold").panel(), *get_method("bortz").panel()]:
        marker = catalogue()[name]
        if name not in people and marker.typical:
            people[name] = marker.typical * random.lognormal(sigma=0.1, size=len(people))
    return people


@pytest.fixture(scope="module", params=PLAIN)
def case(request):
    if request.param == "ppa":
        request.getfixturevalue("ml")
    options = {"trees": 25, "folds": 2, "sex": "sex"} if request.param == "ppa" else {}
    if request.param == "gold-light":
        # One of its three markers is more than the usual quarter.
        options = {"max_missing": 0.5}

    def fitted(people, **changes):
        return get_method(request.param, **{"markers": PANEL, "impute": "median", **options, **changes}).fit(people)

    people = with_every_clocks_markers(load_cohort("demo"))
    return fitted, people, fitted(people).details(people).drop(columns="note")


def test_row_order_and_index(case):
    fitted, people, expected = case
    shuffled = people.sample(frac=1, random_state=0)
    scores = fitted(shuffled).predict(shuffled)
    assert scores.index.equals(shuffled.index)
    same(scores.sort_index(), expected["score"], 1e-8)


@pytest.mark.parametrize("size", [1, 5, 500])
def test_batch(case, size):
    fitted, people, expected = case
    same(fitted(people).details(people[7 : 7 + size]).drop(columns="note"), expected[7 : 7 + size])


def test_a_repeated_row_gives_one_result_each(case):
    fitted, people, expected = case
    same(fitted(people).predict(people.loc[[3, 3, 9, 3]]), expected["score"][[3, 3, 9, 3]])


def test_marker_order(case):
    fitted, people, expected = case
    same(fitted(people[people.columns[::-1]], markers=PANEL[::-1]).predict(people), expected["score"], 1e-8)


@pytest.mark.parametrize(("factor", "offset"), [(88.4, 0), (-1, 0), (0.001, 273)])
def test_unit_and_sign(case, factor, offset):
    fitted, people, expected = case
    if fitted(people).trained:
        # Under a name that the catalogue knows, such values would be refused as impossible.
        changed = people.assign(creatinine_rescaled=people["creatinine"] * factor + offset)
        markers = [name.replace("creatinine", "creatinine_rescaled") for name in PANEL]
        same(fitted(changed, markers=markers).predict(changed), expected["score"], 1e-7)
    else:
        in_si = people.assign(creatinine=people["creatinine"] * 88.4)
        same(fitted(in_si, units={"creatinine": "µmol/L"}).predict(in_si), expected["score"])


@pytest.mark.parametrize("options", [{}, {"by": "sex", "impute": "mice"}])
def test_saving(case, tmp_path, options):
    fitted, people, _ = case
    (model := fitted(people, **options)).save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").details(people).equals(model.details(people))


def test_the_input_is_left_alone(case):
    fitted, people, _ = case
    fitted(people).predict(people)
    assert people.equals(with_every_clocks_markers(load_cohort("demo"))) and np.isnan(people["sbp"]).any()
