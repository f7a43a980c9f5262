"""The method `stack`: its options, and how it reads blocks of markers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.data.blocks import choose_columns, headers_by_block, is_copy_of_age, sample_of_blocks
from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import Units
from bacalc_bench.data.names import some_headers
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.visits import repeated_persons
from bacalc_bench.methods.by_group import Outputs, fit_each_group
from bacalc_bench.methods.cross_fitted import CrossFitted
from bacalc_bench.methods.notes import Notes, note_on_markers
from bacalc_bench.methods.rows import RowRules
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.methods.stack.fit import StackFit
from bacalc_bench.methods.stack.training import train_stack, usual_folds
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

# The name of the one block that plain markers make.
ONLY_BLOCK = "markers"
FEWEST_FOLDS = 3
MOST_FOLDS = 20
VALUES_TO_JUDGE_A_SCALE = 20


@dataclass(eq=False, repr=False, kw_only=True)
class Stack(CrossFitted):
    """Age as blocks of markers predict it together. Its acceleration is the deviation from the mean score at that age.

    Each block gets a penalised model of age on the markers that it selects, and the blocks that a person has are
    weighed by their errors out of fold. New people are scored by the fit on everyone. Inside a study, each training
    row is scored by a fit that never saw that person. It also takes the options of `Method`.

    Parameters
    ----------
    blocks : dict, optional
        For each block's name, a pattern of headers such as "P::*", or a list of them. They choose among `markers`
        if those are given, and else among all columns. Without blocks, the `markers` are one.
    exclude : list of str
        Columns that no pattern may sweep in. Age, `by`, and whatever is named like an ID, a sex or follow-up are
        always kept out, and a study adds every column to which it gives a role.
    folds : int, optional
        The number of folds. By default it is 10 for fewer than 1,000 people, and else 5.
    seed : int
        The seed that deals them.

    Examples
    --------
    >>> from bacalc_bench import Stack, load_cohort
    >>> people = load_cohort("demo")
    >>> model = Stack(blocks={"kidney": ["bun", "creat*"], "heart": "sbp"}).fit(people[:1000])
    >>> model.predict(people[1000:].drop(columns="bun").assign(sbp=None)).notna().mean().round(1).item()
    1.0
    """

    blocks: Mapping[str, str | Sequence[str]] | None = None
    exclude: Sequence[str] = ()
    folds: int | None = None
    seed: int = 0

    registered_as = "stack"
    fit_type = StackFit
    needs_complete_rows = False
    slow_to_refit = True
    swayed_by_one_value = False

    def check_options(self) -> None:
        super().check_options()
        if self.folds is not None and not FEWEST_FOLDS <= self.folds <= MOST_FOLDS:
            raise InputError(
                f"{self.display_name}: folds must be from {FEWEST_FOLDS} to {MOST_FOLDS}, not {self.folds}."
            )
        if self.seed < 0:
            raise InputError(f"{self.display_name}: seed must not be negative.")
        if self.blocks and self.impute != "none":
            raise InputError(
                f"{self.display_name} weighs each person's values in each block, and imputing would make up whole "
                "blocks. Leave out its option impute."
            )

    # From columns to a Sample

    def panel(self) -> tuple[str, ...]:
        """With blocks, only training tells which columns the patterns choose. Until then there may be none."""
        if not self.blocks:
            return super().panel()
        if self.__sklearn_is_fitted__():
            return tuple(self.scales_.units)
        return () if self.markers is None else super().panel()

    def block_columns(self, names: Sequence[str]) -> dict[str, Integers]:
        """The positions of each block's markers among the `names` of a sample."""
        if not self.blocks:
            return {ONLY_BLOCK: np.arange(len(names))}
        position = {name: place for place, name in enumerate(names)}
        by_block = headers_by_block(self.blocks, names)
        return {block: np.array([position[name] for name in by_block[block]], int) for block in by_block}

    def has_blocks(self, sample: Sample) -> dict[str, Mask]:
        """For each block, the people who have any value in it."""
        blocks = self.block_columns(sample.names)
        return {block: ~sample.absent[:, columns].all(axis=1) for block, columns in blocks.items()}

    def _check_scales(self, sample: Sample, scales: TrainingScales) -> None:
        if not self.blocks:
            super()._check_scales(sample, scales)
        elif self.screen:
            for block, columns in self.block_columns(sample.names).items():
                _refuse_other_scale(block, sample, columns, scales)

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        if not self.blocks:
            sample = super()._sample(people, training, wanted_units)
            if training:
                _refuse_copies_of_age(sample)
            return sample
        cohort = build_cohort(people, Roles(age=self.age, by=self.by))
        if wanted_units is None:
            among = people.headers if self.markers is None else super().panel()
            chosen = choose_columns(people, self.blocks, among, cohort.age, self._other_roles(people))
            sample = sample_of_blocks(cohort, chosen.headers, self.screening)
            sample = replace(sample, persons=repeated_persons(people), derivations=chosen.notes)
        else:
            sample = sample_of_blocks(cohort, list(wanted_units), self.screening)
            sample = replace(sample, derivations=self._on_absent_columns(sample))
        return replace(sample, left_out=sample.gaps == len(sample.names))

    def _other_roles(self, people: Dataset) -> list[str]:
        named = [self.age, self.by, self.weights, *people.roles.columns_besides_markers(), *self.exclude]
        return [name for name in named if name]

    def _on_absent_columns(self, sample: Sample) -> tuple[str, ...]:
        """Sentences on the model's markers for which the people to score have no column."""
        if not sample.headers:
            raise InputError(
                f"The data have no column of any block of {self.display_name}. "
                f"Its markers are: {some_headers(sample.names)}."
            )
        sentences = []
        for block, columns in self.block_columns(sample.names).items():
            absent = [sample.names[column] for column in columns if sample.names[column] not in sample.headers]
            if len(absent) == len(columns):
                sentences.append(
                    f"The data have no column of the block '{block}', so {self.display_name} rests on the others."
                )
            elif absent:
                sentences.append(
                    f"The data lack {len(absent):,} of the {len(columns):,} columns of the block '{block}', which "
                    f"count as missing: {some_headers(absent)}."
                )
        return tuple(sentences)

    # From a Sample to scores

    @property
    def row_rules(self) -> RowRules:
        if self.blocks:
            return super().row_rules
        return replace(super().row_rules, most_missing=self.max_missing)

    def _fit_groups(self, sample: Sample) -> tuple[dict[str, StackFit], list[str]]:
        usable = self.row_rules.trainable(sample)
        return fit_each_group(
            self.fit_group, sample, usable, self.display_name, self.by, takes_empty_markers=bool(self.blocks)
        )

    def fit_group(self, sample: Sample) -> StackFit:
        return train_stack(sample, self.block_columns(sample.names), self.folds or usual_folds(len(sample)), self.seed)

    def score_group(self, fit: StackFit, sample: Sample) -> Outputs:
        return fit.final.score(sample.x, sample.age, fit.offsets)

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        notes = super().row_notes(score, sample)
        if not self.blocks:
            return notes
        lacking = {block: ~has & ~np.isnan(score) for block, has in self.has_blocks(sample).items()}
        cells = np.column_stack(list(lacking.values()))
        return [*notes, note_on_markers("scored without", cells, list(lacking), several="blocks")]


def _refuse_copies_of_age(sample: Sample) -> None:
    """No fold can keep a person's age from their score if it is among their markers."""
    for name, values in zip(sample.names, sample.x.T, strict=True):
        if is_copy_of_age(values, sample.age):
            raise InputError(f"'{name}' is age in another form, which stack is to predict. Take it out of the markers.")


def _refuse_other_scale(block: str, sample: Sample, columns: Integers, scales: TrainingScales) -> None:
    """Refuse a block whose values mostly lie where training saw none, as raw intensities do for a model of logs."""
    known = 0
    outside = 0
    for column in columns:
        values = sample.x[:, column]
        lowest, highest = scales.limits[column]
        if lowest < highest:
            known += int(np.count_nonzero(~np.isnan(values)))
            outside += int(np.count_nonzero((values < lowest) | (values > highest)))
    if known >= VALUES_TO_JUDGE_A_SCALE and outside > known / 2:
        raise InputError(
            f"{outside / known:.0%} of the values of the block '{block}' lie outside their markers' training ranges, "
            "so they seem to be on another scale, such as raw against logged. Prepare them as the training data were. "
            "If the values are real, add --set screen=false."
        )
