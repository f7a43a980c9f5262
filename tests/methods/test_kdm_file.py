"""A paper's k, q and s as a model."""

import pandas as pd
import pytest

from bacalc_bench import InputError, load_model

POOLED = """
version = 1
method = "kdm"
s2_ba = 100

[markers]
sbp = { k = 0.5, q = 100, s = 15 }
bun = { k = 0.1, q = 8, s = 4, unit = "mg/dL" }
"""
BY_SEX = """
version = 1
method = "kdm"
by = "sex"
groups.female = { s2_ba = 100, markers.sbp = { k = 0.5, q = 100, s = 15 } }
groups.male = { s2_ba = 100, markers.sbp = { k = 0.5, q = 110, s = 15 } }
"""


def opened(tmp_path, text):
    path = tmp_path / "paper.toml"
    path.write_text(text)
    return load_model(path)


def test_the_score_is_the_papers_formula_in_the_papers_units(tmp_path):
    person = pd.DataFrame({"age": [50], "sbp": [140], "bun (mmol/L)": [15 / 2.8]})
    numerator = (140 - 100) * 0.5 / 15**2 + (15 - 8) * 0.1 / 4**2 + 50 / 100
    denominator = (0.5 / 15) ** 2 + (0.1 / 4) ** 2 + 1 / 100
    assert opened(tmp_path, POOLED).predict(person).item() == pytest.approx(numerator / denominator, abs=0.005)


def test_each_sex_has_its_own_lines(tmp_path):
    people = pd.DataFrame({"age": [40, 40], "sex": ["F", "M"], "sbp": [120, 130]})
    assert opened(tmp_path, BY_SEX).predict(people).tolist() == pytest.approx([40, 40])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("s = 15", "s = 0", "markers.sbp.s"),
        ("k = 0.5, ", "", "markers.sbp.k"),
        ("q = 8", 'q = "8"', "markers.bun.q"),
        ("s2_ba = 100", "", "s2_ba"),
        ("s2_ba", "s_ba", "s2_ba"),
        ("version = 1", "version = 2", "version"),
        ("mg/dL", "kg", "not a unit of bun"),
        ("[markers]", "[markers", "paper.toml"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, POOLED.replace(old, new))
