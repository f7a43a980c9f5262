"""The comparison of imputers in the report."""

import pandas as pd

from bacalc_bench.analyses.imputers import figures
from bacalc_bench.analyses.imputers.computation import CLAIMED_R, PAPERS_IMPUTERS, ImputersResult
from bacalc_bench.analyses.imputers.hiding import AT_RANDOM, BASELINE, SHARE_OF_CELLS, WHOLE_PANELS, HiddenValues
from bacalc_bench.data.impute.names import IN_WORDS, imputer_label
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import display_name
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.support.words import listed

TITLE = "Imputers"
DOES_IT_MATTER = "Does the imputer matter?"
WHICH_IS_BEST = "Which imputer is best?"
# An imputer that saves less of the median's error than this is said to gain little.
WORTHWHILE_GAIN = 0.1
HIDDEN_METHODS = (
    "Each imputer was fitted to the data with some known values hidden, either in patterns drawn from the data's own "
    f"gaps or {SHARE_OF_CELLS:.0%} at random, and judged by its mean absolute error on those values."
)


def section(result: ImputersResult) -> Section:
    blocks: list[Block] = []
    verdicts = []
    methods = []
    refusals = result.refusals
    if not result.table.empty:
        blocks += [Picture(figures.imputers, result), _table_of_pairs(result.table)]
        verdicts += _verdicts_on_scores(result)
    if result.hidden is not None:
        refusals = result.hidden.refusals | refusals
        verdicts.append(_verdict_on_hidden(result.hidden))
        if not result.hidden.table.empty:
            blocks += [Picture(figures.hidden_values, result.hidden), _table_of_hidden(result.hidden)]
            methods.append(HIDDEN_METHODS)
    notes = [f"Imputation by {IN_WORDS[name]} is left out where it failed: {why}" for name, why in refusals.items()]
    if result.hidden is None:
        notes.append("No imputer is tested, since blocks of markers and ready-made scores are never imputed.")
    return Section(TITLE, blocks, verdicts, notes=notes, methods=methods, rank=25)


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the imputers' names as readers see them."""
    columns = [name for name in ("first", "second", "imputer") if name in table]
    return table.assign(**{name: table[name].map(imputer_label) for name in columns})


def _table_of_pairs(table: pd.DataFrame) -> Table:
    return Table(
        "imputers",
        table,
        "Each pair of imputers",
        "Each method is refitted after each imputation. Differences are in years.",
        columns={"claim_holds": Column(f"r > {CLAIMED_R}"), "mae_imputed_people": Column("MAE among the imputed")},
        shape=_labelled,
    )


def _table_of_hidden(hidden: HiddenValues) -> Table:
    return Table(
        "imputers_hidden",
        hidden.table,
        "Each imputer on hidden values",
        f"Among {hidden.markers:,} markers, whole panels are hidden in the patterns of other people's real gaps, and "
        f"cells at random with a chance of {SHARE_OF_CELLS:.0%}. No imputer saw the hidden values. Errors are in SDs "
        "of each marker, and the gain is the share of the median's MAE that is saved.",
        columns={
            "n": Column("People"),
            "mae": Column("MAE", 3),
            "rmse": Column("RMSE", 3),
            "gain": Column("Gain", "share"),
            "clearly_behind": Column("Clearly behind the best"),
        },
        shape=_labelled,
    )


def _verdicts_on_scores(result: ImputersResult) -> list[Verdict]:
    verdicts = []
    for name, pairs in result.table.groupby("method", sort=False):
        verdicts.append(_verdict_on_method(display_name(result.methods[name]), pairs))
    largest_move = result.table["mae_imputed_people"].max()
    if pd.isna(largest_move):
        return with_headline(verdicts, "No: nobody who is scored lacks a marker.")
    headline = (
        f"Scores under any two imputers correlate at {result.table['pearson'].min():.3f} or more, and people with an "
        f"imputed marker move by up to {largest_move:.1f} years on average."
    )
    return with_headline(verdicts, headline)


def _verdict_on_method(name: str, pairs: pd.DataFrame) -> Verdict:
    """The paper's claim is judged on the paper's own imputers, and the others are set beside it."""
    in_paper = pairs["first"].isin(PAPERS_IMPUTERS) & pairs["second"].isin(PAPERS_IMPUTERS)
    holds = pairs.loc[in_paper, "claim_holds"].all()
    sentences = []
    if in_paper.any():
        outcome = "holds" if holds else "does not hold"
        sentences.append(
            f"For {name}, the BACalc paper's claim that all pairs of its imputers have r > {CLAIMED_R} {outcome}: "
            f"the lowest is {_lowest(pairs[in_paper])}."
        )
    if not in_paper.all():
        sentences.append(f"Among the further pairs for {name}, the lowest is {_lowest(pairs[~in_paper])}.")
    last = f"On accelerations the lowest is {pairs['pearson_acceleration'].min():.4f}"
    largest_move = pairs["mae_imputed_people"].max()
    if pd.notna(largest_move):
        last += f", and people with an imputed marker move by up to {largest_move:.2f} years on average"
    return Verdict(DOES_IT_MATTER, " ".join([*sentences, f"{last}."]), "good" if holds else "bad", rank=50)


def _lowest(pairs: pd.DataFrame) -> str:
    weakest = pairs.loc[pairs["pearson"].idxmin()]
    return f"{weakest['pearson']:.4f} ({IN_WORDS[weakest['first']]} and {IN_WORDS[weakest['second']]})"


def _verdict_on_hidden(hidden: HiddenValues) -> Verdict:
    """It rests on whole panels. Cells at random flatter an imputer, which then has the rest of the panel to go by."""
    best = _best_on(hidden, WHOLE_PANELS)
    if not hidden.has_gaps:
        headline = "That cannot be judged, since these data have no gaps whose patterns could be hidden."
    elif best is None:
        headline = "That cannot be judged, since too few people have values that could be hidden."
    else:
        headline = _answer(best)
    sentences = [headline]
    if best is not None:
        sentences += _on_whole_panels(hidden, best)
    at_random = _best_on(hidden, AT_RANDOM)
    if at_random is not None:
        sentences.append(f"With {SHARE_OF_CELLS:.0%} of cells hidden at random instead, {_gain(at_random)}.")
    return Verdict(WHICH_IS_BEST, " ".join(sentences), rank=51, headline=headline)


def _on_whole_panels(hidden: HiddenValues, best: pd.Series) -> list[str]:
    """The best imputer's gain, those that do about as well, and any other that is best by RMSE."""
    sentences = [
        f"With values hidden as these data's own gaps fall ({best['values'] / best['n']:.1f} of {hidden.markers:,} "
        f"markers at once, on average), {_gain(best)}."
    ]
    panels = hidden.table[hidden.table["hidden"] == WHOLE_PANELS].set_index("imputer")
    close = [IN_WORDS[name] for name in panels.index[~panels["clearly_behind"]] if name != best["imputer"]]
    if close:
        sentences.append(f"That is not clearly ahead of {listed(close, 'or')}.")
    best_by_rmse = panels["rmse"].idxmin()
    if best_by_rmse != best["imputer"]:
        sentences.append(f"By RMSE, which weighs large errors more, imputing by {IN_WORDS[best_by_rmse]} is best.")
    return sentences


def _best_on(hidden: HiddenValues, how: str) -> pd.Series | None:
    """The row of the imputer that errs least, other than the median."""
    if hidden.table.empty:
        return None
    rivals = hidden.table[(hidden.table["hidden"] == how) & (hidden.table["imputer"] != BASELINE)].dropna()
    if rivals.empty:
        return None
    return rivals.loc[rivals["mae"].idxmin()]


def _answer(best: pd.Series) -> str:
    if best["gain_low"] <= 0:
        return "On gaps like the real ones, none is clearly better than the median."
    saving = f"imputing by {IN_WORDS[best['imputer']]} errs least, {best['gain']:.0%} less than the median"
    if best["gain"] < WORTHWHILE_GAIN:
        return f"On gaps like the real ones, none gains much: {saving}."
    return f"On gaps like the real ones, {saving}."


def _gain(row: pd.Series) -> str:
    gain, low, high = [f"{row[column]:z.1%}".replace("-", "−") for column in ("gain", "gain_low", "gain_high")]
    return f"the largest gain over the median is {gain} (95% CI {low} to {high}), by {IN_WORDS[row['imputer']]}"
