"""Training a stack. Everything that looks at age is done anew without each fold: selection, tuning and combining."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_means import YEARS, age_windows, mean_by_age, whole_years
from bacalc_bench.methods.stack.block import FEWEST_PEOPLE, Readings, Trained, Unseen, train_block
from bacalc_bench.methods.stack.combining import AgeDistribution, Combiner, follows_age
from bacalc_bench.methods.stack.fit import Stacked, StackFit
from bacalc_bench.support.arrays import Floats, Integers, midranks
from bacalc_bench.support.errors import InputError

# The model already gives the trend of the mean score with age, so the windows that correct it can be wide.
PEOPLE_IN_A_WINDOW = 100
MARKERS_THAT_ORDER_ROWS = 50
SMALL_COHORT = 1000

# For each block, its training without each set of folds.
TrainedBlocks = Mapping[str, Mapping[Unseen, Trained]]


def usual_folds(people: int) -> int:
    """A small cohort can spare few people from each fit, and its many fits are cheap."""
    return 10 if people < SMALL_COHORT else 5


def train_stack(sample: Sample, blocks: Mapping[str, Integers], fold_count: int, seed: int) -> StackFit:
    """Train on rows that all have an age. `blocks` has the positions of each block's markers."""
    if np.ptp(sample.age) == 0:
        raise InputError("everyone has the same age, so there is nothing to learn from.")
    folds = deal_folds(sample, blocks, fold_count, seed)
    trained = {
        name: train_block(name, sample.x, columns, sample.age, folds, fold_count) for name, columns in blocks.items()
    }
    if not any(trained.values()):
        raise InputError(
            f"it needs {FEWEST_PEOPLE} people who have a block with a marker that varies, "
            f"and no block has that among these {len(sample):,}."
        )
    final = _stacked(trained, Unseen(), sample.age, folds)
    fold_models = tuple(_stacked(trained, Unseen([fold]), sample.age, folds) for fold in range(fold_count))
    fit = StackFit(final, np.zeros(YEARS), fold_models, folds, notes=_on_unused_blocks(trained, final))
    years = whole_years(sample.age)
    offsets = mean_by_age(fit.score_first(sample)["accel"], years, age_windows(years, PEOPLE_IN_A_WINDOW))
    return replace(fit, offsets=offsets)


def deal_folds(sample: Sample, blocks: Mapping[str, Integers], fold_count: int, seed: int) -> Integers:
    """Each row's fold. A person's rows share one, every fold gets every age, and the file's order has no say.

    People stand in order of age, and each run of as many as there are folds is dealt out at random.
    """
    content = _content_keys(sample, blocks)
    in_order = np.lexsort((content, sample.age))
    if sample.persons is None:
        # Without IDs, rows that are alike must count as one person, or a copy would give its twin away.
        persons = pd.MultiIndex.from_arrays([sample.age[in_order], content[in_order]]).factorize()[0]
    else:
        persons = pd.factorize(sample.persons[in_order])[0]
    runs = np.tile(np.arange(fold_count), (persons.max() // fold_count + 1, 1))
    fold_of_person = np.random.default_rng(seed).permuted(runs, axis=1).ravel()
    folds = np.empty(len(sample), int)
    folds[in_order] = fold_of_person[persons]
    return folds


def _content_keys(sample: Sample, blocks: Mapping[str, Integers]) -> Floats:
    """A number for each row that tells it from others of its age, whatever the markers' order, units and signs."""
    keys = np.zeros(len(sample))
    for columns in blocks.values():
        for column in sorted(columns, key=lambda position: sample.names[position])[:MARKERS_THAT_ORDER_ROWS]:
            values = sample.x[:, column]
            known = ~np.isnan(values)
            # Halves add up exactly, in any order.
            keys[known] += np.abs(midranks(values[known]) - (known.sum() + 1) / 2)
    return keys


def _stacked(trained: TrainedBlocks, unseen: Unseen, age: Floats, folds: Integers) -> Stacked:
    """Combine the blocks, as they were trained without the `unseen` folds, from the other folds' readings."""
    available = {name: of_block[unseen] for name, of_block in trained.items() if unseen in of_block}
    useful = {
        name: block for name, block in available.items() if follows_age(block.readings.age, age, block.candidates)
    }
    combiner = None
    if useful:
        combiner = Combiner.fit(Readings.side_by_side([block.readings for block in useful.values()]), age)
    ages = AgeDistribution.of(age[~np.isin(folds, list(unseen))])
    return Stacked({name: block.model for name, block in useful.items()}, combiner, ages)


def _on_unused_blocks(trained: TrainedBlocks, final: Stacked) -> tuple[str, ...]:
    notes = []
    for name, of_block in trained.items():
        if not of_block:
            notes.append(
                f"the block '{name}' is not used, since fewer than {FEWEST_PEOPLE} people have it or none of its "
                "markers varies."
            )
        elif final.blocks and name not in final.blocks:
            notes.append(f"the block '{name}' does not predict age out of fold, so it has no weight for new people.")
    if not final.blocks:
        notes.append("no block predicts age out of fold, so the score is about the mean age, and means nothing.")
    return tuple(notes)
