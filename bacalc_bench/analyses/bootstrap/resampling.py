"""Refitting the imputation and the methods on resamples of the people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.agreement.statistics import FEWEST_PAIRS, Pair
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.visits import repeated_persons
from bacalc_bench.methods.method import Method
from bacalc_bench.outcomes.design import Design
from bacalc_bench.scoring.fitting import Matrices, Samples, fit_and_score, read_samples
from bacalc_bench.scoring.score_column import ScoreColumn
from bacalc_bench.support.arrays import Floats, Integers, Mask, correlation
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

FEWEST_RESAMPLES = 20
RESAMPLES_PER_TASK = 10
INTERVAL_COLUMNS = ["estimate", "estimate_low", "estimate_high", "resamples"]


@dataclass(frozen=True)
class Bootstrap:
    """What `bootstrap` found: percentile 95% intervals.

    Attributes
    ----------
    parameters : pandas.DataFrame
        A row for each method, group and parameter. `resamples` counts those in which the fit succeeded.
    differences : pandas.DataFrame
        For each pair of methods, the bias, MAE and correlation of their accelerations.
    """

    parameters: pd.DataFrame
    differences: pd.DataFrame


class Resampled(NamedTuple):
    """A method, its people before imputation, and those of the training people that it may be trained on."""

    model: Method
    samples: Samples
    trainable: Mask | None = None

    @classmethod
    def of(cls, model: Method, people: Dataset, train: Dataset | None, trainable: Mask | None = None) -> "Resampled":
        """Each row knows its person, so that all of a person's rows are drawn together."""
        samples = read_samples(model, people, train)
        scored = replace(samples.scored, persons=repeated_persons(people))
        training = scored if train is None else replace(samples.training, persons=repeated_persons(train))
        return cls(model, Samples(training, scored), trainable)


class Draw(NamedTuple):
    """The rows of one resample and, where whole PSUs are drawn, the factor for each row's weight."""

    training_rows: Integers
    scored_rows: Integers
    weight_factors: Floats | None = None


class Statistics(NamedTuple):
    """One fit's numbers: by method, group and parameter; and by first method, second method and statistic."""

    parameters: dict[tuple[str, str, str], float]
    differences: dict[tuple[str, str, str], float]


def bootstrap(
    models: Method | Sequence[Method],
    data: pd.DataFrame,
    train: pd.DataFrame | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Bootstrap:
    """Intervals for each method's parameters and, with several methods, for the differences between them.

    Parameters
    ----------
    models : Method or list of Method
        The methods, which are not changed. A second "kdm" appears as "kdm (2)", unless you give it a `name`.
    data : pandas.DataFrame
        The people to score.
    train : pandas.DataFrame, optional
        The people to train on, by default `data`.
    resamples : int
        At least 20.
    seed : int
        The seed of the resamples.

    Returns
    -------
    Bootstrap
        With the tables `parameters` and `differences`.

    Examples
    --------
    >>> from bacalc_bench import bootstrap, get_method, load_cohort
    >>> models = [get_method("kdm", markers=markers) for markers in (["sbp", "bun", "rdw"], ["sbp", "bun", "hba1c"])]
    >>> bootstrap(models, load_cohort("demo"), resamples=20).parameters["method"].unique().tolist()
    ['kdm', 'kdm (2)']
    """
    if isinstance(models, Method):
        models = [models]
    if not models:
        raise InputError("The bootstrap needs at least one method.")
    people = Dataset.of(data)
    training = None if train is None else Dataset.of(train)
    methods = [Resampled.of(model, people, training) for model in _with_distinct_names(models)]
    return resample(methods, design=None, resamples=resamples, seed=seed)


def _with_distinct_names(models: Sequence[Method]) -> list[Method]:
    named: dict[str, Method] = {}
    for model in models:
        name = model.name
        number = 1
        while name in named:
            number += 1
            name = f"{model.name} ({number})"
        named[name] = replace(model, name=name)
    return list(named.values())


def resample(methods: list[Resampled], design: Design | None, resamples: int, seed: int) -> Bootstrap:
    """Under a design with PSUs, whole PSUs are drawn within strata."""
    if resamples < FEWEST_RESAMPLES:
        raise InputError(f"A bootstrap needs at least {FEWEST_RESAMPLES} resamples, not {resamples}.")
    if design is not None and design.take(design.weights > 0).lies_in_one_psu:
        raise InputError("A survey's bootstrap draws primary sampling units, and everyone is in the same one.")
    on_everyone = _refit(methods, draw=None)
    numbers = range(resamples)
    batches = [numbers[start : start + RESAMPLES_PER_TASK] for start in numbers[::RESAMPLES_PER_TASK]]
    finished = run_tasks("Bootstrap", partial(_refit_batch, methods, design, seed), batches)
    refits = [refit for batch in finished for refit in batch]
    parameters = _intervals(on_everyone.parameters, [refit.parameters for refit in refits])
    differences = _intervals(on_everyone.differences, [refit.differences for refit in refits])
    return Bootstrap(
        pd.DataFrame(parameters, columns=["method", "group", "parameter", *INTERVAL_COLUMNS]),
        pd.DataFrame(differences, columns=["first", "second", "statistic", *INTERVAL_COLUMNS]),
    )


def _intervals(
    estimates: dict[tuple[str, str, str], float], refits: list[dict[tuple[str, str, str], float]]
) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for labels, estimate in estimates.items():
        values = [refit[labels] for refit in refits if labels in refit]
        low, high = np.quantile(values, [0.025, 0.975]) if values else (np.nan, np.nan)
        rows.append((*labels, estimate, low, high, len(values)))
    return rows


def _refit_batch(methods: list[Resampled], design: Design | None, seed: int, numbers: range) -> list[Statistics]:
    """Each resample has a seed of its own, so that it does not matter which worker draws it."""
    return [_refit(methods, _draw(methods, design, np.random.default_rng([seed, number]))) for number in numbers]


def _draw(methods: list[Resampled], design: Design | None, random: np.random.Generator) -> Draw:
    samples = methods[0].samples
    if design is not None and design.psu is not None:
        times_drawn, factors = design.resample(random)
        rows = np.repeat(np.arange(len(samples.training)), times_drawn)
        return Draw(rows, rows, factors[rows])
    training_rows = _with_replacement(samples.training, random)
    # The scored people matter only for the differences between methods.
    if len(methods) > 1 and not samples.same_people:
        return Draw(training_rows, _with_replacement(samples.scored, random))
    return Draw(training_rows, training_rows)


def _with_replacement(sample: Sample, random: np.random.Generator) -> Integers:
    """The rows of the people who are drawn. They are in order, since they are then much quicker to gather."""
    size = len(sample) if sample.persons is None else int(sample.persons.max()) + 1
    drawn = random.integers(0, size, size, dtype=np.int32)
    if sample.persons is None:
        return np.sort(drawn).astype(np.intp)
    return np.repeat(np.arange(len(sample)), np.bincount(drawn, minlength=size)[sample.persons])


def _refit(methods: list[Resampled], draw: Draw | None) -> Statistics:
    """On a resample, a fit that fails is passed over. On everyone, which is no `draw`, it is an error."""
    compares = len(methods) > 1
    matrices = Matrices()
    parameters: dict[tuple[str, str, str], float] = {}
    accelerations = {}
    for method in methods:
        samples = _drawn(method, draw, with_scored=compares)
        try:
            if compares and method.model.in_years:
                fitted = fit_and_score(method.model, samples, matrices)
                accelerations[method.model.name] = fitted.measure
                model = fitted.model
            else:
                model = replace(method.model).fit_sample(samples.training)
        except InputError:
            if draw is None:
                raise
            continue
        for group, fit in model.fits_.items():
            parameters |= {(model.name, group, name): value for name, value in model.parameters(fit).items()}
    return Statistics(parameters, _differences(accelerations))


def _drawn(method: Resampled, draw: Draw | None, with_scored: bool) -> Samples:
    training: Sample = method.samples.training
    scored: Sample = method.samples.scored
    trainable = method.trainable
    if draw is not None and isinstance(method.model, ScoreColumn):
        # It has no training people, so it follows the scored ones even where the other methods have both.
        scored = scored.take(draw.scored_rows)
        return Samples(scored, scored)
    if draw is not None:
        training = training.take(draw.training_rows)
        if draw.weight_factors is not None and training.weights is not None:
            training = replace(training, weights=training.weights * draw.weight_factors)
        scored = scored.take(draw.scored_rows) if with_scored and not method.samples.same_people else training
        trainable = None if trainable is None else trainable[draw.training_rows]
    return Samples(training if trainable is None else training.take(trainable), scored)


def _differences(accelerations: dict[str, Floats]) -> dict[tuple[str, str, str], float]:
    differences = {}
    for first, second in combinations(accelerations, 2):
        # Two ready-made columns may be of different subsamples.
        if np.count_nonzero(np.isfinite(accelerations[first]) & np.isfinite(accelerations[second])) < FEWEST_PAIRS:
            continue
        pair = Pair.of(accelerations[first], accelerations[second])
        differences[first, second, "bias"] = float(pair.difference.mean())
        differences[first, second, "MAE"] = float(np.abs(pair.difference).mean())
        differences[first, second, "r of accelerations"] = correlation(pair.a, pair.b)
    return differences
