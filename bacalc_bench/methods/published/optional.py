"""A clock's optional markers, which are held at the clock's own mean for whoever lacks them."""

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.published.clock import Clock
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.words import listed


def _stand_ins(clock: Clock, sample: Sample) -> dict[int, float]:
    """The value that each optional marker is held at, by its position in the sample."""
    stand_ins = {}
    for position, name in enumerate(sample.names):
        term = clock.markers[name]
        if term.optional and term.value_at_mean is not None:
            stand_ins[position] = term.value_at_mean
    return stand_ins


def fill_in_means(clock: Clock, sample: Sample) -> None:
    """Fill the gaps of the optional markers in place, in a sample that has just been read."""
    for position, value in _stand_ins(clock, sample).items():
        column = sample.x[:, position]
        column[np.isnan(column)] = value


def held_at_mean(clock: Clock, sample: Sample) -> Mask:
    """For each person and marker, whether the clock's mean stands in for a measurement."""
    is_held = np.zeros(sample.x.shape, bool, order="F")
    for position, value in _stand_ins(clock, sample).items():
        is_held[:, position] = sample.x[:, position] == value
    return is_held


def unmeasured_markers(clock: Clock, sample: Sample) -> list[str]:
    """The markers that are held at the clock's mean for everyone."""
    stand_ins = _stand_ins(clock, sample)
    return [sample.names[position] for position, value in stand_ins.items() if (sample.x[:, position] == value).all()]


def sentences_on_held_markers(name: str, clock: Clock, sample: Sample) -> list[str]:
    """What the user must know where the score is not that of the whole clock."""
    sentences = []
    unmeasured = unmeasured_markers(clock, sample)
    if unmeasured:
        sentences.append(
            f"{name} is not the whole clock here: the data lack {listed(unmeasured)}, so everyone is held at the "
            f"clock's mean for {len(unmeasured)} of its {len(sample.names)} markers. "
            'If a column has one under another name, say so with --rename "OLD=NEW".'
        )
    partly = []
    for position, value in _stand_ins(clock, sample).items():
        people = np.count_nonzero(sample.x[:, position] == value)
        if 0 < people < len(sample):
            partly.append(f"{sample.names[position]} ({people:,} of {len(sample):,} rows)")
    if partly:
        sentences.append(f"{name} takes the clock's mean for missing values of {listed(partly)}.")
    return sentences
