"""A stack's blocks in the report."""

import pandas as pd

from bacalc_bench.analyses.blocks import figures
from bacalc_bench.analyses.blocks.computation import BlocksResult
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.report.formats import Column, in_sentence
from bacalc_bench.report.names import display_name
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.words import counted, listed

TITLE = "Blocks of markers"
QUESTION = "What do the blocks of markers tell of age?"
RANK = 32
MARKERS_SHOWN = 25
HOERL = (
    "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal problems. Technometrics 1970;12:55-67."
    " doi:10.1080/00401706.1970.10488634."
)


def section(result: BlocksResult) -> Section:
    blocks: list[Block] = [Picture(figures.blocks, result), _overall_table(result), _blocks_table(result)]
    if len(result.features):
        blocks += [Picture(figures.block_markers, result), _features_table(result)]
    verdicts = []
    for _, overall in result.overall.iterrows():
        verdicts += _verdicts(result, overall)
    return Section(
        TITLE,
        blocks,
        verdicts,
        notes=[note for score in result.stacks.values() for note in _on_columns_passed_over(score)],
        methods=[sentence for score in result.stacks.values() for sentence in _methods(score)],
        references=[HOERL],
        rank=RANK,
    )


def _on_columns_passed_over(score: Score) -> tuple[str, ...]:
    """With plain markers, these sentences are on derived ones instead, which another section lists."""
    return () if score.training.uses_catalogue else score.training.derivations


def _overall_table(result: BlocksResult) -> Table:
    return Table(
        "stack_errors",
        result.overall,
        "Error in predicting age, out of fold",
        "Mean absolute errors (MAE) in years, among the training people, unweighted. Each person is scored by a fit "
        "whose markers, penalties and weights were chosen without them. The intervals hold those fits fixed.",
        columns={
            "mae": Column("MAE", 2),
            "mae_of_mean_age": Column("MAE of the mean age", 2),
            "gain": Column("Fall in MAE", 2),
        },
    )


def _blocks_table(result: BlocksResult) -> Table:
    return Table(
        "blocks",
        result.blocks,
        "What each block adds",
        "In years, out of fold, among the people who have the block. What it adds is how far their error rises when "
        "it is hidden. Two blocks that tell the same can each add little. The intervals are not corrected for the "
        "number of blocks.",
        columns={"mae_alone": Column("MAE alone", 2), "adds": Column("Adds to the others", 2)},
        hide=_needless_columns(result),
    )


def _features_table(result: BlocksResult) -> Table:
    hidden = _needless_columns(result)
    if (result.features["group"] == EVERYONE).all():
        hidden.append("group")
    return Table(
        "block_markers",
        result.features,
        "The selected markers, the most influential first",
        f"Up to {MARKERS_SHOWN} are shown, and tables/block_markers.csv has them all. The years are approximate, for "
        "one SD of the marker's normal score in someone who has every block.",
        columns={"years_per_sd": Column("Years per SD", 3), "share_of_folds": Column("Selected in folds", "share")},
        hide=hidden,
        shape=_most_influential,
    )


def _most_influential(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("method", sort=False).head(MARKERS_SHOWN)


def _needless_columns(result: BlocksResult) -> list[str]:
    return ["method"] if len(result.stacks) == 1 else []


def _verdicts(result: BlocksResult, overall: pd.Series) -> list[Verdict]:
    score = result.stacks[overall["method"]]
    name = display_name(score)
    people = counted(overall["n"], "person", "people")
    whom = people if score.training is score.sample else f"the {people} of its training"
    errors = (
        f"Out of fold, among {whom}, its mean absolute error in years is {in_sentence(overall, 'mae', 2)}, against "
        f"{overall['mae_of_mean_age']:.2f} for giving everyone the mean age."
    )
    if not overall["gain_low"] > 0:
        text = f"{name} finds nothing: the markers do not predict age beyond chance. {errors} Do not use its scores."
        return [Verdict(QUESTION, text, "bad", RANK)]
    verdicts = [Verdict(QUESTION, f"{name} predicts age. {errors}", "good", RANK)]
    blocks = result.blocks[(result.blocks["method"] == overall["method"]) & (result.blocks["n"] > 0)]
    if len(blocks) > 1:
        verdicts.append(Verdict(QUESTION, _what_each_adds(blocks), rank=RANK))
    return verdicts


def _what_each_adds(blocks: pd.DataFrame) -> str:
    blocks = blocks.sort_values("adds", ascending=False)
    is_clear = blocks["adds_low"] > 0
    clear = [f"{row['block']} adds {in_sentence(row, 'adds', 2)}" for _, row in blocks[is_clear].iterrows()]
    unclear = list(blocks.loc[~is_clear, "block"])
    if not clear:
        return "No single block adds anything clear to the others."
    text = f"In years of error saved beyond the other blocks, {listed(clear)}."
    if unclear:
        text += f" Nothing clear is added by {listed(unclear, 'or')}."
    return text


def _methods(score: Score) -> list[str]:
    counts = sorted({len(fit.fold_models) for fit in score.model.fits_.values()})
    folds = listed(map(str, counts), "or")
    return [
        "For the stacked model, each marker was replaced by the normal score of its rank. In each block, markers were "
        "selected by recursive elimination, and age was regressed on them by adaptive ridge regression (Hoerl and "
        "Kennard, 1970), with their number and the penalty chosen by cross-validation.",
        "The blocks that a person had were weighed by the covariance of their out-of-fold errors, and the score was "
        "the mean age given those blocks. Its acceleration was the deviation from the out-of-fold mean at that age.",
        f"Training rows were scored out of {folds} folds, with selection, tuning and weighing repeated inside each.",
    ]
