"""What a user may want to know, and the fields that each question takes."""

from dataclasses import dataclass
from typing import Literal

FOLLOW_UP = ("time", "time_unit", "event")
VISITS = ("id", "visit")

_FITTING = (
    "markers",
    "blocks",
    "by",
    "impute",
    "max_missing",
    "reference",
    "reference_file",
    "set",
    "bioage",
    "seed",
    "train",
    "train_files",
    "train_where",
    "weights",
)
_SCORING = (*_FITTING, "methods", "clocks", "details")
_REPORT = (
    *_SCORING,
    "scores",
    "score_kinds",
    "strata",
    "psu",
    "validate_where",
    "associations",
    "analyses",
    "effort",
    "bootstrap",
    "imputations",
)
_OUTCOMES = (*_REPORT, "adjust")


@dataclass(frozen=True, kw_only=True)
class Question:
    """`command` is the command line's for the same job. The user must fill in the fields that it `needs`.

    A question that `compares` scores has no answer for only one.
    """

    title: str
    summary: str
    command: Literal["score", "verify", "run"] = "run"
    analyses: tuple[str, ...] = ()
    takes: tuple[str, ...]
    needs: tuple[str, ...] = ()
    compares: bool = False


QUESTIONS = {
    "score": Question(
        title="What is each person's score?",
        summary="Download the scores, and save or use a model.",
        command="score",
        takes=(*_SCORING, "model"),
    ),
    "verify": Question(
        title="Are my own scores right?",
        summary="Find the method behind a column, and why it differs.",
        command="verify",
        takes=(*_FITTING, "column", "against", "model", "tolerance"),
        needs=("column",),
    ),
    "agreement": Question(
        title="Do the methods agree?",
        summary="With one another, and with BioAge.",
        analyses=("agreement",),
        takes=_REPORT,
        compares=True,
    ),
    "survival": Question(
        title="Do the scores predict an event?",
        summary="Hazard ratios, survival curves and competing risks.",
        analyses=("survival",),
        takes=(*_OUTCOMES, "subgroups", "horizon"),
        needs=FOLLOW_UP,
    ),
    "head-to-head": Question(
        title="Does one score beat another?",
        summary="Every pair head to head, on the same people.",
        analyses=("head-to-head",),
        takes=_OUTCOMES,
        needs=FOLLOW_UP,
        compares=True,
    ),
    "leaderboard": Question(
        title="Which predicts best in new people?",
        summary="A leaderboard, out of sample.",
        analyses=("leaderboard",),
        takes=(*_OUTCOMES, "folds", "period", "late_from"),
        needs=FOLLOW_UP,
    ),
    "sensitivity": Question(
        title="Does a score rest on one marker?",
        summary="Sensitivity to leaving out each in turn.",
        analyses=("sensitivity",),
        takes=_OUTCOMES,
    ),
    "exposures": Question(
        title="Who seems older than their age?",
        summary="Exposures such as smoking.",
        takes=(*_REPORT, "exposures", "classes", "adjust"),
        needs=("exposures",),
    ),
    "reliability": Question(
        title="Does a score repeat?",
        summary="Reliability, in people who were measured again.",
        analyses=("reliability",),
        takes=_REPORT,
        needs=("id",),
    ),
    "trajectories": Question(
        title="How fast do people age?",
        summary="Trajectories over several visits.",
        analyses=("trajectories",),
        takes=(*_OUTCOMES, "landmark"),
        needs=VISITS,
    ),
    "trial": Question(
        title="Did a treatment change the scores?",
        summary="The arms of a trial, visit by visit.",
        takes=(*_REPORT, "arm", "control", "adjust", "effects", "power"),
        needs=(*VISITS, "arm", "control"),
    ),
}
