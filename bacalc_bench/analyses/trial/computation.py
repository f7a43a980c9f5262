"""A trial: the effect of each arm on each score at each visit, who dropped out, and the size of the next trial."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bacalc_bench.analyses.characteristics import characteristics_of, describe_groups, score_characteristic
from bacalc_bench.analyses.differences import difference_columns, without_covariate
from bacalc_bench.analyses.trial import dropout
from bacalc_bench.analyses.trial.arms import Arms
from bacalc_bench.analyses.trial.effects import UNSHRUNK, Check, Comparison, Effects
from bacalc_bench.analyses.trial.sample_size import Targets, sample_sizes
from bacalc_bench.analyses.trial.schedule import Occasion, Schedule
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.roles import Roles
from bacalc_bench.methods.kdm import KDM
from bacalc_bench.outcomes.comparing import holm
from bacalc_bench.outcomes.people import People, spread
from bacalc_bench.outcomes.regression import people_as_sampled
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.at_visits import VisitScores, at_visits
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed

# Verdicts rest on the last visit that has this share of the people of the best-attended one.
WELL_ATTENDED = 0.5
# What follows a method's name in the rows that plan by its scores before shrinkage.
OF_MARKERS = " (BA_E)"


@dataclass(frozen=True, eq=False)
class TrialResult:
    """`effects` has a row for each method, visit and arm but the control, and `checks` repeats some in other ways.

    `visits` are the later visits' labels in order, and verdicts rest on the `main_visit`. `adjustment` names the
    covariates besides the baseline score. `enrolled` counts those with an arm and a baseline visit.
    """

    effects: pd.DataFrame
    checks: pd.DataFrame
    baseline: pd.DataFrame
    dropout: pd.DataFrame
    dropout_baseline: pd.DataFrame
    sample_sizes: pd.DataFrame
    control: str
    visits: list[str]
    main_visit: str
    adjustment: str
    enrolled: int
    notes: list[str]
    roles: Roles
    methods: Scores


@dataclass
class _Rows:
    """The tables' rows and the notes, as they are found."""

    effects: list[dict[str, object]] = field(default_factory=list)
    checks: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Design:
    """The trial's arms and visits, its `people` with their baseline covariates, and who of them is `enrolled`."""

    arms: Arms
    schedule: Schedule
    people: People
    enrolled: Mask


def analyse_trial(cohort: Cohort, scores: Scores, arms: Arms, schedule: Schedule, targets: Targets) -> TrialResult:
    """Fit every model. What cannot be fitted becomes a note, unless nothing can."""
    at_baseline = replace(without_covariate(cohort, arms.header), age=schedule.baseline.pick(cohort.visits.age))
    people = people_as_sampled(at_baseline)
    is_eligible = replace(people, covariates={}).known()
    design = _Design(arms, schedule, people, is_eligible & (arms.groups.codes >= 0) & schedule.baseline.attended)

    found = _Rows(notes=_notes_on_people(design, is_eligible))
    characteristics = characteristics_of(at_baseline)
    is_scored = np.zeros(len(cohort.visits), bool)
    for score in scores.values():
        scored = at_visits(score)
        is_scored |= ~np.isnan(scored.values)
        characteristics.append(score_characteristic(score, schedule.baseline.pick(scored.measure)))
        _compare_arms(score, scored, design, found)
    if not found.effects:
        raise InputError(" ".join(found.notes))

    effects = _corrected(pd.DataFrame(found.effects))
    checks = pd.DataFrame(found.checks)
    by_arm = replace(arms.groups, codes=np.where(design.enrolled, arms.groups.codes, -1)).masks()
    members = {label: by_arm[label] for label in arms.labels if label in by_arm}
    attendance = dropout.attendances(schedule.later, is_scored)
    enrolled = int(np.count_nonzero(design.enrolled))
    visits = [occasion.label for occasion in schedule.later]
    return TrialResult(
        effects=effects,
        checks=checks,
        baseline=describe_groups(characteristics, members, people.weights),
        dropout=dropout.count_dropout(attendance, members, cohort.follow_up),
        dropout_baseline=dropout.compare_at_baseline(attendance, members, characteristics),
        sample_sizes=sample_sizes(_to_plan_by(effects, checks), enrolled, targets),
        control=arms.control,
        visits=visits,
        main_visit=_main_visit(effects, visits),
        adjustment=people.adjustment,
        enrolled=enrolled,
        notes=found.notes,
        roles=cohort.roles,
        methods=scores,
    )


def _notes_on_people(design: _Design, is_eligible: Mask) -> list[str]:
    """Who and what is in no model."""
    has_arm = design.arms.groups.codes >= 0
    reasons = {
        f"no value in '{design.arms.header}'": is_eligible & ~has_arm,
        "no baseline visit": is_eligible & has_arm & ~design.enrolled,
        "a missing covariate": design.enrolled & ~design.people.known(),
    }
    counts = [f"{np.count_nonzero(rows):,} with {reason}" for reason, rows in reasons.items() if rows.any()]
    notes = [f"The trial's models leave out these people: {listed(counts)}."] if counts else []
    if design.schedule.unscheduled:
        notes.append(f"The trial leaves out visits at times that few people share: {design.schedule.unscheduled:,}.")
    return notes


def _compare_arms(score: Score, scored: VisitScores, design: _Design, found: _Rows) -> None:
    """Fit one score's model at every visit, and add its rows to the tables."""
    name = display_name(score)
    first = design.schedule.baseline
    baseline = first.pick(scored.values)
    sd_of_score = _baseline_sd(first.pick(scored.measure), design)
    if not sd_of_score > 0:
        found.notes.append(f"{name} has no effect estimated, because it does not vary at baseline.")
        return
    if scored.is_out_of_fold:
        found.notes.append(f"In the trial, {name} scores all of a person's visits by a fit without that person.")

    unshrunk = _before_shrinkage(score)
    for occasion in design.schedule.later:
        is_imputed = scored.imputed[first.positions] | scored.imputed[occasion.positions]
        comparison = Comparison(design.arms, design.people, baseline, occasion.pick(scored.values), is_imputed)
        try:
            effects = comparison.effects()
        except InputError as error:
            found.notes.append(f"{name} has no effect estimated at {occasion.label}: {error}")
            continue
        found.effects += _effect_rows(score, occasion, effects, design, sd_of_score)
        for check in comparison.checks():
            _add_check(check, score, occasion, design, sd_of_score, found)
        if unshrunk is not None:
            of_markers = replace(comparison, baseline=first.pick(unshrunk), later=occasion.pick(unshrunk))
            check = Check(UNSHRUNK, of_markers, concerns=sum(effects.sizes.values()))
            own_sd = _baseline_sd(of_markers.baseline - design.people.age, design)
            _add_check(check, score, occasion, design, own_sd, found)


def _baseline_sd(measure: Floats, design: _Design) -> float:
    known = design.enrolled & np.isfinite(measure)
    return spread(measure[known], design.people.take(known).weights) if known.any() else 0.0


def _add_check(check: Check, score: Score, occasion: Occasion, design: _Design, sd: float, found: _Rows) -> None:
    try:
        rows = _effect_rows(score, occasion, check.comparison.effects(), design, sd)
    except InputError as error:
        found.notes.append(f"{display_name(score)} cannot be checked at {occasion.label} {check.name}: {error}")
    else:
        found.checks += [{"check": check.name, "concerns": check.concerns, **row} for row in rows]


def _before_shrinkage(score: Score) -> Floats | None:
    """KDM's BA_E at every visit.

    KDM's score is drawn towards age, and so is any effect on it. The more alike the training people are, as when a
    trial enrols only those who seem old, the less of an effect is left. BA_E rests on the markers alone.
    """
    if not isinstance(score.model, KDM):
        return None
    return score.model.score_prepared(score.model.read_and_impute(score.cohort.visits.people))["BA_E"]


def _effect_rows(
    score: Score, occasion: Occasion, effects: Effects, design: _Design, sd_of_score: float
) -> list[dict[str, object]]:
    return [
        {
            "method": score.name,
            "visit": occasion.label,
            "years": occasion.years,
            "arm": arm,
            "n": sum(effects.sizes.values()),
            "n_arm": effects.sizes[arm],
            "n_control": effects.sizes[design.arms.control],
            "unit": score.unit,
            **difference_columns("effect", estimate, sd_of_score),
            "df": estimate.degrees,
            "sd_of_score": sd_of_score,
            "residual_sd": effects.residual_sd,
            "weighted": design.people.weighted,
        }
        for arm, estimate in effects.estimates.items()
    ]


def _corrected(effects: pd.DataFrame) -> pd.DataFrame:
    """Holm's correction over the arms and scores of each visit."""
    corrected = effects.groupby("visit")["p"].transform(lambda p_values: holm(p_values.to_numpy()))
    effects.insert(list(effects.columns).index("p") + 1, "p_holm", corrected)
    return effects


def _to_plan_by(effects: pd.DataFrame, checks: pd.DataFrame) -> pd.DataFrame:
    """The effects, and those on BA_E. A shrunken score has a small SD, by which a year would seem easy to detect."""
    if checks.empty:
        return effects
    unshrunk = checks[checks["check"] == UNSHRUNK]
    return pd.concat([effects, unshrunk.assign(method=unshrunk["method"] + OF_MARKERS)])


def _main_visit(effects: pd.DataFrame, visits: list[str]) -> str:
    well_attended = set(effects.loc[effects["n"] >= WELL_ATTENDED * effects["n"].max(), "visit"])
    return next(visit for visit in reversed(visits) if visit in well_attended)
