"""The curves of kdm-spline in a study."""

import numpy as np
import pytest
from helpers import same

from bacalc_bench import Study, run_study


@pytest.fixture(scope="module")
def results():
    study = Study(data=["demo"], methods=["kdm-spline"], markers=["sbp", "bun"], by="sex", analyses=[], impute="none")
    return run_study(study.updated(set={"curves": "straight", "s2_ba": 50}))


def test_the_table_has_each_groups_curve_in_the_markers_unit(results, demo):
    curve = results.tables["kdm_curves"].query("group == 'female' and marker == 'bun'")
    women = demo[demo["sex"] == 2].dropna(subset="bun")
    same(curve["value"], np.polyval(np.polyfit(women["age"], women["bun"], 1), curve["age"]))


def test_the_figure_has_a_panel_for_each_marker_with_its_unit(results):
    labels = [" ".join(axes.get_ylabel().split()) for axes in results.figure("kdm_curves").axes]
    assert len(labels) == 2
    assert labels[0].endswith("(mmHg)")


def test_a_study_without_curves_shows_none():
    assert "kdm_curves" not in run_study(Study(data=["demo"], methods=["kdm"], analyses=[])).tables
