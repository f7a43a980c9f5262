"""The names and axis labels that readers see."""

import pytest
from helpers import LONG_NAME

from bacalc_bench.methods.entries import BUILT_IN
from bacalc_bench.report.names import (
    acceleration_label,
    display_name,
    marker_in_sentence,
    marker_label,
    marker_names,
    score_label,
)


def test_every_built_in_method_has_a_display_name_of_its_own():
    assert all(entry.naming for entry in BUILT_IN)
    assert len({entry.display_name for entry in BUILT_IN}) == len(BUILT_IN)


def test_axes_say_what_is_measured_and_in_which_unit(small):
    assert score_label(small.scored["kdm"]) == "KDM biological age (years)"
    assert acceleration_label(small.scored["kdm-bioage"]) == "KDM acceleration, BioAge rules (years)"


def test_a_score_that_is_no_age_has_no_acceleration(small):
    assert acceleration_label(small.scored["hd"]) == "Homeostatic dysregulation (SD)"


def test_a_column_keeps_its_text(crowded):
    assert display_name(crowded.scored[LONG_NAME]) == LONG_NAME


def test_a_column_cannot_pass_for_a_built_in_method(crowded):
    assert display_name(crowded.scored["KDM"]) == "KDM (yours)"


@pytest.mark.parametrize(
    ("marker", "unit", "label"),
    [
        ("sbp", "mmHg", "Systolic blood pressure (mmHg)"),
        ("albumin", None, "Albumin"),
        ("ALB (g/L)", None, "Albumin (g/L)"),
        ("wbc", "10^9/L", "White blood cell count (10⁹/L)"),
        ("log(crp)", "mg/L", "ln(C-reactive protein) (mg/L)"),
        ("my assay", None, "my assay"),
    ],
)
def test_the_label_of_a_marker(marker, unit, label):
    assert marker_label(marker, unit) == label


@pytest.mark.parametrize(("marker", "words"), [("bun", "blood urea nitrogen"), ("hba1c", "HbA1c"), ("Mine", "Mine")])
def test_a_marker_within_a_sentence(marker, words):
    assert marker_in_sentence(marker) == words


def test_two_markers_never_get_one_name():
    assert marker_names(["albumin", "albumin_gL", "alp"]) == {
        "albumin": "albumin",
        "albumin_gL": "albumin_gL",
        "alp": "Alkaline phosphatase",
    }
