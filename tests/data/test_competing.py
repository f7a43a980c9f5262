import numpy as np
import pandas as pd
import pytest
from helpers import same

from bacalc_bench import InputError
from bacalc_bench.data.competing import read_follow_up
from bacalc_bench.data.dataset import Dataset, Provenance
from bacalc_bench.data.roles import Roles

PEOPLE = pd.DataFrame(
    {
        "time": [1, 2, 3, 4, 5],
        "status": [0, 1, 2, 2, 3],
        "state": ["Alive", "Transplant", "Dead", "Dead", "Unknown"],
        "death": [0, 0, 1, 1, 1],
        "death_heart": [0, 0, 1, 0, 0],
        "death_cancer": [0, 0, 0, 1, 0],
        "moved": [0, 1, 0, 0, 0],
        "dementia": [0, 1, 1, 0, 0],
        "cause": [None, None, 1, 2, 3],
        "alias": [0, 0, 1, 1, 1],
        "ticked": [None, None, 1, 1, 1],
    }
)


def follow_up(event, value=None, competing=(), frame=PEOPLE, cohort=None):
    own = Roles(time="time", time_unit="months", event="death")
    people = Dataset(frame, roles=own, provenance=Provenance(cohort))
    return read_follow_up(
        people, Roles(time="time", time_unit="months", event=event, event_value=value, competing=competing)
    )


def events(found):
    return {name: values.tolist() for name, values in {found.name: found.event, **found.competing}.items()}


def test_other_values_compete_under_their_codes_or_given_names():
    found = follow_up("status", "2=death", ["1", "3=moved away"])
    assert events(found) == {"death": [0, 0, 1, 1, 0], "status 1": [0, 1, 0, 0, 0], "moved away": [0, 0, 0, 0, 1]}


def test_labels_name_their_events_and_an_unknown_state_stays_unknown():
    found = follow_up("state", "dead", ["transplant"])
    assert [found.name, *found.competing] == ["death", "Transplant"]
    same(found.event, [0, 0, 1, 1, np.nan])


def test_two_values_may_be_two_events_with_nobody_censored():
    found = follow_up("status", "1", ["2"], frame=PEOPLE.assign(status=[1, 1, 2, 2, 2]))
    assert events(found) == {"status 1": [1, 1, 0, 0, 0], "status 2": [0, 0, 1, 1, 1]}


def test_another_column_competes():
    assert events(follow_up("death", competing=["moved"])) == {"death": [0, 0, 1, 1, 1], "moved": [0, 1, 0, 0, 0]}


def test_all_deaths_compete_as_those_that_the_named_causes_leave():
    found = events(follow_up("death_heart", competing=["death", "death_cancer"]))
    assert found == {"death_heart": [0, 0, 1, 0, 0], "death_cancer": [0, 0, 0, 1, 0], "other death": [0, 0, 0, 0, 1]}


def test_an_illness_comes_before_the_same_persons_death():
    assert events(follow_up("dementia", competing=["death"])) == {"dementia": [0, 1, 1, 0, 0], "death": [0, 0, 0, 1, 1]}


def test_an_unknown_competing_event_leaves_the_end_of_follow_up_unknown():
    frame = PEOPLE.assign(moved=[None, 1, None, 0, 0])
    same(follow_up("death_heart", competing=["moved"], frame=frame).event, [np.nan, 0, 1, 0, 0])


@pytest.mark.parametrize("competing", [[], ["death"], ["death=the rest"]])
def test_in_a_built_in_cohort_other_deaths_compete_by_default(competing):
    found = follow_up("death_heart", competing=competing, cohort="demo")
    assert found.name == "death_heart"
    assert [values.tolist() for values in found.competing.values()] == [[0, 0, 0, 1, 1]]


@pytest.mark.parametrize("event", ["death", "dementia"])
def test_nothing_competes_by_default_with_what_is_no_cause_of_death(event):
    assert follow_up(event, cohort="demo").competing == {}


def test_other_values_that_are_taken_as_censored_are_listed():
    assert "(0, 1, 3)" in follow_up("status", "2").note


@pytest.mark.parametrize(
    ("event", "value", "competing", "message"),
    [
        ("status", "2", ["7"], "neither a column nor a value of 'status', which holds 0, 1, 2, 3"),
        ("status", "2", ["2"], "is the event itself"),
        ("status", None, ["1"], "--event-value"),
        ("status", "2=a", ["1=a"], "both be called 'a'"),
        ("death", None, ["0"], "for no event"),
        ("death", None, ["status"], "must hold 0 and 1"),
        ("death", None, ["dementia"], "row 2.*follow-up ends only once"),
        ("death", None, ["death"], "competes with nothing"),
        ("cause", "1", ["alias"], "blank for everyone without 'alias'"),
        ("cause", "1", [], "none of its values .* seems to mean no event"),
        ("cause", "1", ["2", "3"], "none of its values .* seems to mean no event"),
        ("ticked", None, [], "none of its values .* seems to mean no event"),
        (None, None, ["death"], "needs follow-up"),
    ],
)
def test_what_is_unclear_is_refused(event, value, competing, message):
    with pytest.raises(InputError, match=message):
        follow_up(event, value, competing)


def test_a_column_with_blanks_for_no_is_refused():
    with pytest.raises(InputError, match="Write 0 there"):
        follow_up("death", competing=["moved"], frame=PEOPLE.assign(moved=[None, 1, None, None, None]))


def test_a_word_that_is_a_value_and_a_different_column_is_refused():
    with pytest.raises(InputError, match="could be a value"):
        follow_up("state", "dead", ["transplant"], frame=PEOPLE.assign(transplant=[1, 0, 0, 0, 0]))


@pytest.mark.parametrize(("competing", "cohort"), [(["death"], None), ([], "demo")])
def test_the_living_need_no_cause_of_death(competing, cohort):
    found = follow_up("cause", "1", competing, cohort=cohort)
    assert events(found) == {"cause 1": [0, 0, 1, 0, 0], "other death": [0, 0, 0, 1, 1]}


@pytest.mark.parametrize("status", [[0, 1, 2, None, None], [1, 1, 2, None, None]])
def test_blanks_beside_a_value_for_no_event_are_unknown(status):
    same(follow_up("status", "2", frame=PEOPLE.assign(status=status)).event, [0, 0, 1, np.nan, np.nan])


def test_values_that_no_competing_event_names_are_listed():
    assert "0, 3 of 'status'" in follow_up("status", "2", ["1"]).note
    assert follow_up("status", "2", ["1", "3"]).note == ""


def test_one_code_among_several_is_not_taken_for_death():
    assert follow_up("status", "1").name == "status 1"
    assert follow_up("status", "2", frame=PEOPLE.assign(status=[1, 1, 2, 2, 1])).name == "death"


def test_the_living_stay_where_other_causes_are_named_too():
    assert follow_up("cause", "1", ["2", "death"]).event.tolist() == [0, 0, 1, 0, 0]
