"""One method twice in a study."""

import pytest
from helpers import same

from bacalc_bench import InputError, Study, load_model, run_study

FEW = ["sbp", "bun", "hba1c"]


def run(**tables):
    return run_study(Study(data=["demo"], methods=list(tables), method=tables, analyses=[])).scored


def test_a_copy_has_only_its_own_table(tmp_path):
    scores = run(kdm={"by": "sex"}, small={"copy_of": "kdm", "markers": FEW, "label": "three markers"})
    same(scores["small"].values, run(kdm={"markers": FEW})["kdm"].values)
    assert scores["small"].setup.entry.display_name == "KDM (three markers)"
    scores["small"].model.save(tmp_path / "small.json")
    assert load_model(tmp_path / "small.json").name == "small"


def test_a_copy_is_plain_if_its_original_is():
    scores = run(one={"copy_of": "kdm"}, other={"copy_of": "kdm-bioage"})
    assert [score.setup.entry.is_plain for score in scores.values()] == [True, False]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"hd": {"copy_of": "kdm"}}, "taken or reserved"),
        ({"mine": {"copy_of": "kdm", "function": "py:mine.py:age"}}, "both copy_of and function"),
        ({"kdm": {"label": "mine"}}, "only for a method with copy_of"),
    ],
)
def test_wrong_copies(tables, message):
    with pytest.raises(InputError, match=message):
        run(**tables)
