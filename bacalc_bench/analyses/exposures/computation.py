"""Each score's acceleration by the classes, the quartiles and the SDs of each exposure."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bacalc_bench.analyses.characteristics import characteristics_of, describe_groups, score_characteristic
from bacalc_bench.analyses.differences import difference_columns, without_covariate
from bacalc_bench.analyses.exposures.division import Division, divide
from bacalc_bench.analyses.exposures.exposure import Exposure
from bacalc_bench.analyses.exposures.models import PER_SD, Regressions, Relation
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.markers import find_marker, has_marker, split_logarithm
from bacalc_bench.data.names import same_variable
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.outcomes.comparing import holm
from bacalc_bench.outcomes.people import People, spread
from bacalc_bench.outcomes.regression import people_as_sampled
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.progress import track

# The models: with age and sex; with the further covariates too; and the fuller of those with extreme scores capped.
BASIC = "basic"
ADJUSTED = "adjusted"
CAPPED = "capped"
EVERYONE = "All"
# An acceleration whose SD is less than this share of its size differs between people by rounding alone.
ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Studied:
    """One exposure: how it divides the `n` people, how many `lack` it or a covariate, and its Table 1."""

    name: str
    unit: str | None
    division: Division
    n: int
    lack: int
    is_covariate: bool
    table_one: pd.DataFrame


@dataclass(frozen=True, eq=False)
class ExposuresResult:
    """`tests` has a row for each exposure, method and model. The other tables have several for each of those.

    The rows of `tests` that are `main` are those that verdicts rest on, and only they are corrected for multiplicity.
    """

    exposures: list[Studied]
    classes: pd.DataFrame
    slopes: pd.DataFrame
    tests: pd.DataFrame
    curves: pd.DataFrame
    methods: Scores
    notes: list[str]
    roles: Roles


@dataclass
class _Rows:
    """The tables' rows and the notes, as they are found."""

    classes: list[dict[str, object]] = field(default_factory=list)
    slopes: list[dict[str, object]] = field(default_factory=list)
    tests: list[dict[str, object]] = field(default_factory=list)
    curves: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Setting:
    """An exposure, the `rows` that have it and every covariate, and each model's covariates."""

    name: str
    division: Division
    rows: Mask
    models: dict[str, People]


def relate_to_exposures(cohort: Cohort, scores: Scores, exposures: Sequence[Exposure]) -> ExposuresResult:
    """Fit every model. What cannot be fitted becomes a note, unless nothing can."""
    found = _Rows()
    studied = []
    for exposure in track(exposures, "Exposures", len(exposures)):
        try:
            studied.append(_study(exposure, cohort, scores, found))
        except InputError as error:
            found.notes.append(f"{exposure.name} is not analysed: {error}")
    if not found.tests:
        raise InputError(" ".join(found.notes or scores.validation_notes))
    return ExposuresResult(
        exposures=studied,
        classes=pd.DataFrame(found.classes),
        slopes=pd.DataFrame(found.slopes),
        tests=_corrected(pd.DataFrame(found.tests)),
        curves=pd.DataFrame(found.curves),
        methods=scores,
        notes=list(dict.fromkeys([*scores.validation_notes, *found.notes])),
        roles=cohort.roles,
    )


def _study(exposure: Exposure, cohort: Cohort, scores: Scores, found: _Rows) -> Studied:
    """Both models take the same people, so that they differ by the adjustment alone."""
    others = without_covariate(cohort, exposure.name)
    models = {BASIC: people_as_sampled(replace(others, adjust=()))}
    if others.adjust:
        models[ADJUSTED] = people_as_sampled(others)
    fullest = models.get(ADJUSTED, models[BASIC])
    measures = scores.measures
    has_score = np.zeros(len(cohort), bool)
    for measure in measures.values():
        has_score |= ~np.isnan(measure.values)
    rows = fullest.known(exposure.values) & has_score
    setting = _Setting(exposure.name, divide(exposure, rows, fullest.weights), rows, models)

    characteristics = characteristics_of(others)
    for name, measure in measures.items():
        score = scores[name]
        characteristics.append(score_characteristic(score, measure.values))
        try:
            _relate_score(score, setting, found)
        except InputError as error:
            found.notes.append(f"{display_name(score)} is not related to {exposure.name}: {error}")
    groups = {EVERYONE: rows}
    for label, members in setting.division.groups.masks().items():
        groups[f"{label} (class)" if label == EVERYONE else label] = members
    table_one = describe_groups(characteristics, groups, fullest.weights)
    table_one.insert(0, "exposure", exposure.name)
    could_enter = replace(fullest, covariates={}).known() & has_score
    return Studied(
        exposure.name,
        cohort.people.unit_of(exposure.name),
        setting.division,
        n=int(np.count_nonzero(rows)),
        lack=int(np.count_nonzero(could_enter & ~rows)),
        is_covariate=len(others.adjust) < len(cohort.adjust),
        table_one=table_one,
    )


def _relate_score(score: Score, setting: _Setting, found: _Rows) -> None:
    """Fit one score's models, and add their rows to the tables."""
    measure = score.validation.measure
    assert measure is not None
    _refuse_if_circular(score, setting.name)
    rows = setting.rows & ~np.isnan(measure.values)
    models = {model: people.take(rows) for model, people in setting.models.items()}
    age = models[BASIC].age
    limits = Limits.of(measure.values[rows], age)
    plain = replace(measure, values=limits.made_finite(measure.values[rows]))
    capped = limits.apply(measure.values[rows], age)
    sd_of_score = spread(plain.values, models[BASIC].weights)
    if not sd_of_score > ROUNDING * np.abs(plain.values).max():
        raise InputError("it is the same for all these people.")

    basic = Regressions(setting.division, rows, plain, models[BASIC])
    relations = {BASIC: basic.relation()}
    if ADJUSTED in models:
        try:
            relations[ADJUSTED] = replace(basic, people=models[ADJUSTED]).relation()
        except InputError as error:
            found.notes.append(f"{setting.name} cannot be adjusted for {models[ADJUSTED].adjustment}: {error}")
    main = ADJUSTED if ADJUSTED in relations else BASIC
    if setting.division.is_measured and not relations[main].curve:
        found.notes.append(f"{setting.name} has too few people or distinct values for a curve.")
    if capped.people_capped:
        models[CAPPED] = models[main]
        held = replace(measure, values=capped.values)
        relations[CAPPED] = replace(basic, measure=held, people=models[main]).relation()

    is_marker = _rests_on(score, setting.name)
    for model, relation in relations.items():
        labels = {"exposure": setting.name, "method": score.name, "model": model}
        about = {
            "unit": score.unit,
            "sd_of_score": sd_of_score,
            "adjusted_for": models[model].adjustment,
            "weighted": models[model].weighted,
        }
        _add_estimates(found, relation, setting.division, labels, about, sd_of_score)
        flags = {"main": model == main, "capped": capped.people_capped, "is_marker": is_marker}
        found.tests.append({**labels, "n": len(age), **_test_columns(relation, setting.division), **flags, **about})


def _refuse_if_circular(score: Score, header: str) -> None:
    """Refuse a score whose relation to the column is settled before any regression."""
    if score.is_column and _rests_on(score, header):
        raise InputError("they are the same column.")
    if score.model.by and score.cohort.variable(score.model.by).header == header:
        raise InputError("it was fitted in each of those classes by itself, which removes their differences.")


def _rests_on(score: Score, header: str) -> bool:
    """Whether the column is one of the score's markers, the same in another unit, or part of a derived one."""
    people = score.cohort.people
    for name in score.sample.names:
        headers = find_marker(people, name).headers if has_marker(people, name) else []
        if any(same_variable(header, own) for own in (split_logarithm(name)[1], *headers)):
            return True
    return False


def _add_estimates(
    found: _Rows,
    relation: Relation,
    division: Division,
    labels: dict[str, str],
    about: dict[str, object],
    sd_of_score: float,
) -> None:
    """Add a model's differences to the tables, between the `labels` and the columns `about` the model."""
    for contrast in relation.contrasts:
        difference = difference_columns("difference", contrast.estimate, sd_of_score)
        found.classes.append(
            {**labels, "class": contrast.label, "n": contrast.n, **difference, "note": contrast.note, **about}
        )
    people = sum(contrast.n for contrast in relation.contrasts)
    for per, slope in relation.slopes.items():
        step = {"per": per, "sd_of_exposure": division.sd if per == PER_SD else np.nan}
        difference = difference_columns("difference", slope, sd_of_score)
        found.slopes.append({**labels, **step, "n": people, **difference, **about})
    if division.curve is not None:
        for value, estimate in zip(division.curve.grid, relation.curve, strict=False):
            in_sd = estimate.times(1 / sd_of_score).interval("difference_in_sd")
            found.curves.append({**labels, "value": value, **estimate.interval("difference"), **in_sd, **about})


def _test_columns(relation: Relation, division: Division) -> dict[str, object]:
    """A model's tests. `test` names the one that stands for the exposure, which its kind decides, not its results."""
    p_trend = relation.trend.p if relation.trend else np.nan
    if not division.is_measured:
        test = "classes"
        p_value = relation.p_classes
    elif division.is_skewed:
        test = "trend"
        p_value = p_trend
    else:
        test = "per SD"
        p_value = relation.slopes[PER_SD].p
    return {
        "p_classes": relation.p_classes,
        "trend": relation.trend.value if relation.trend else np.nan,
        "p_trend": p_trend,
        "p_nonlinear": relation.p_nonlinear,
        "test": test,
        "p": p_value,
    }


def _corrected(tests: pd.DataFrame) -> pd.DataFrame:
    """Holm's correction over exposures and methods, for the main tests and apart from them for those of a bend."""
    for column in ("p_nonlinear", "p"):
        corrected = holm(tests[column].where(tests["main"]).to_numpy())
        tests.insert(list(tests.columns).index(column) + 1, f"{column}_holm", corrected)
    return tests
