import pytest

from bacalc_bench.data.event_names import counted_events, name_of_column, name_of_values


@pytest.mark.parametrize(
    "header", ["death", "DEATH_EVENT", "mortstat", "status", "Vital status", "all-cause mortality"]
)
def test_a_column_that_names_no_cause_is_death(header):
    assert name_of_column(header, has_competitors=False) == "death"


@pytest.mark.parametrize("header", ["death_heart", "CVD death", "dementia", "death (cancer)", "event2", "脳卒中"])
def test_any_other_column_keeps_its_name(header):
    assert name_of_column(header, has_competitors=False) == header


def test_a_bare_event_is_not_death_where_others_compete():
    assert name_of_column("event", has_competitors=True) == "event"


@pytest.mark.parametrize(
    ("header", "labels", "has_competitors", "name"),
    [
        ("status", ["2"], False, "status 2"),
        ("status", ["2"], True, "status 2"),
        ("status", ["Dead"], True, "death"),
        ("status", ["Transplant"], False, "Transplant"),
        ("cause", ["1", "5"], False, "cause 1 or 5"),
        ("cause of death", ["heart"], True, "cause of death heart"),
    ],
)
def test_values_are_named_by_their_words_or_codes(header, labels, has_competitors, name):
    assert name_of_values(header, labels, has_competitors, is_yes_or_no=False) == name


@pytest.mark.parametrize("label", ["Yes", "2", "Dead"])
def test_the_yes_of_a_column_of_one_cause_is_that_cause(label):
    assert name_of_values("death_heart", [label], has_competitors=False, is_yes_or_no=True) == "death_heart"


def test_counts_in_words():
    assert counted_events(1, "death") == "1 death"
    assert counted_events(1200, "stroke") == "1,200 events of stroke"
