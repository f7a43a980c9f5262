"""Edited model files are refused, or score as before."""

import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest

from bacalc_bench import InputError, get_method, load_model

STORED = Path(__file__).with_name("stored")
NAMES = ["kdm", "pca-dubina", "phenoage", "phenoage-levine", "hd", "ppa"]
DELETED = object()
EDITS = 400


def places(value, path=()):
    """The path of every part, at any depth. Of a long list, the first few items stand for all."""
    if isinstance(value, list):
        value = dict(enumerate(value[:3]))
    if isinstance(value, dict):
        for key, part in value.items():
            yield (*path, key)
            yield from places(part, (*path, key))


def damages(value):
    """Values that are not of the part's own type, length or range."""
    found = [DELETED, None, np.nan, np.inf, "abc", True, [], {}, [[1, 2]]]
    if isinstance(value, list):
        found += [value[:1], value + value[-1:], 1.0]
    if isinstance(value, int | float):
        found += [[value], str(value)]
    else:
        found.append(-1)
    return found


def edited_copies(content, negate):
    generator = random.Random(0)
    all_places = list(places(content))
    for _ in range(EDITS):
        place = generator.choice(all_places)
        edited = copy.deepcopy(content)
        parent = edited
        for key in place[:-1]:
            parent = parent[key]
        value = parent[place[-1]]
        choices = damages(value)
        if negate and isinstance(value, float):
            choices += [-value] * 3
        damage = generator.choice(choices)
        if damage is DELETED:
            del parent[place[-1]]
        else:
            parent[place[-1]] = damage
        yield place, damage, edited


def changes_scores(content, path, people, expected):
    path.write_text(json.dumps(content))
    try:
        scores = load_model(path).predict(people)
    except InputError:
        return False
    return not scores.equals(expected)


@pytest.fixture(params=NAMES)
def stored(request):
    if request.param == "ppa":
        request.getfixturevalue("ml")
    return STORED / f"{request.param}.v1.json"


def test_no_edit_of_a_saved_model_changes_a_score(stored, demo, tmp_path):
    people = demo.head(60)
    path = tmp_path / "model.json"
    model = load_model(stored)
    model.save(path)
    expected = load_model(path).predict(people)
    assert expected.equals(model.predict(people))
    for place, damage, edited in edited_copies(json.loads(path.read_text()), negate=True):
        assert not changes_scores(edited, path, people, expected), (place, damage)


def could_have_been_saved(place, damage):
    """Fewer groups, or fewer cuts, are a whole model too."""
    if place[0] == "fits" and len(place) == 2:
        return damage is DELETED
    return "cuts" in place[2:3] and len(place) > 3 and (damage is DELETED or isinstance(damage, list))


def test_without_a_checksum_no_malformed_part_changes_a_score(stored, demo, tmp_path):
    people = demo.head(60)
    expected = load_model(stored).predict(people)
    for place, damage, edited in edited_copies(json.loads(stored.read_text()), negate=False):
        if not could_have_been_saved(place, damage):
            assert not changes_scores(edited, tmp_path / "model.json", people, expected), (place, damage)


@pytest.mark.parametrize(
    ("name", "options"), [("gam-age", {"sex": "sex"}), ("kdm-spline", {"impute": "lowrank"}), ("stack", {})]
)
def test_without_a_checksum_no_malformed_part_of_a_flexible_clock_changes_a_score(name, options, demo, tmp_path):
    path = tmp_path / "model.json"
    model = get_method(name, markers=["sbp", "bun", "hba1c", "rdw"], **options).fit(demo)
    model.save(path)
    content = json.loads(path.read_text())
    del content["sha256"]
    people = demo.head(60)
    expected = model.predict(people)
    for place, damage, edited in edited_copies(content, negate=False):
        assert not changes_scores(edited, path, people, expected), (place, damage)


@pytest.mark.parametrize(
    ("name", "part"),
    [("kdm", "s"), ("kdm", "k"), ("kdm", "s2_ba"), ("hd", "sd"), ("hd", "covariance"), ("phenoage", "growth")],
)
def test_without_a_checksum_an_impossible_sign_is_refused(tmp_path, name, part):
    content = json.loads((STORED / f"{name}.v1.json").read_text())
    fit = next(iter(content["fits"].values()))
    fit[part] = np.negative(fit[part]).tolist()
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"model.json .*'{part}'"):
        load_model(tmp_path / "model.json")


@pytest.fixture
def saved(demo, tmp_path):
    path = tmp_path / "model.json"
    get_method("kdm", markers=["sbp", "bun", "hba1c"], s2_ba=100).fit(demo).save(path)
    return path


def test_a_model_that_another_program_has_saved_again_opens(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text(), parse_int=float), sort_keys=True))
    assert load_model(saved).s2_ba == 100


def test_a_deliberate_change_opens_once_the_checksum_is_deleted(saved):
    content = json.loads(saved.read_text())
    content["fits"]["All"]["q"][0] = 90
    saved.write_text(json.dumps(content))
    with pytest.raises(InputError, match="has been changed"):
        load_model(saved)
    del content["sha256"]
    saved.write_text(json.dumps(content))
    assert load_model(saved).fits_["All"].q[0] == 90
