"""A clock's own file as one of a study's methods."""

import pytest
from helpers import same, saved

from bacalc_bench import InputError, Study, load_study, run_study, write_results

CLOCK = """version = 1
title = "a made-up clock"
[terms]
age = { coefficient = 1 }
rdw = { coefficient = 0.5, unit = "%" }
"""


def test_its_path_starts_at_the_study_file_and_stays_out_of_the_report(tmp_path, demo):
    saved(tmp_path, CLOCK, "mine.toml")
    results = run_study(saved(tmp_path, 'data = ["demo"]\nmethods = ["mine.toml"]\nanalyses = []', "study.toml"))
    same(results.scores["mine"], demo["age"] + demo["rdw"] / 2)
    page = write_results(results, tmp_path / "report").read_text("utf-8")
    assert "by a made-up clock" in page
    assert str(tmp_path) not in page


def test_two_files_cannot_give_one_name(tmp_path):
    (tmp_path / "other").mkdir()
    files = [saved(tmp_path, CLOCK, "mine.toml"), saved(tmp_path / "other", CLOCK, "mine.toml")]
    with pytest.raises(InputError, match="are called 'mine'"):
        run_study(Study(data=["demo"], methods=files))


def test_its_table_is_not_called_by_its_file(tmp_path):
    saved(tmp_path, CLOCK, "mine.toml")
    text = 'data = ["demo"]\nmethods = ["mine.toml"]\n[method."mine.toml"]\nimpute = "mean"'
    with pytest.raises(InputError, match="by the clock's name"):
        run_study(load_study(saved(tmp_path, text, "study.toml")))
