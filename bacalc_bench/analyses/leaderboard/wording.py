"""The leaderboard in the report."""

import math
from collections import ChainMap

import pandas as pd

from bacalc_bench.analyses.in_sample import in_sample_sentences, unless_marked
from bacalc_bench.analyses.leaderboard import figures
from bacalc_bench.analyses.leaderboard.computation import LeaderboardResult
from bacalc_bench.analyses.ranking import GAIN, numbered, ranking_table, standing_headline
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    HOLM,
    backwards_sentences,
    capped_sentences,
    design_sentences,
    event_columns,
    meaning_of_clear,
)
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.formats import Column, in_sentence
from bacalc_bench.report.identical import shared_rows_in, without_repeats
from bacalc_bench.report.names import (
    display_name,
    display_names,
)
from bacalc_bench.report.section import Picture, Section, Table, Verdict, with_headline
from bacalc_bench.support.words import briefly_listed, listed

TITLE = "Leaderboard"


def section(result: LeaderboardResult) -> Section:
    if result.table.empty:
        return Section(TITLE, notes=result.notes)
    rankings = dict(list(result.table.groupby("scheme", sort=False)))
    hidden = unless_marked(ChainMap(*result.in_sample.values()))
    if len(rankings) == 1:
        hidden.append("scheme")
    table = Table(
        "leaderboard",
        result.table,
        "Methods by their gain in C-index, out of sample",
        "All are judged on the same people. Imputation, the method, the limits of its capped score and its Cox model "
        "come from the training part alone; the intervals hold those fits fixed. The p of the difference from the "
        "leader is corrected for the number of pairs, and the intervals are not.",
        columns={
            "gain": GAIN,
            "behind_leader": Column(format=4),
            "p_holm": Column("p, Holm", "p"),
            **event_columns(result.event),
        },
        hide=hidden,
        shape=numbered,
    )
    how = (
        f"Methods were ranked out of sample ({listed(rankings)}), with imputation, method, limits and Cox model all "
        "from the training part. Tests of their differences were corrected for the number of pairs (Holm, 1979)."
    )
    verdicts = [_verdict(result, scheme, ranking) for scheme, ranking in rankings.items()]
    first_scheme, first_ranking = next(iter(rankings.items()))
    headline = " ".join([_headline(result, first_ranking), *_on_backwards(result, first_scheme, first_ranking)])
    return Section(
        TITLE,
        [Picture(figures.leaderboard, result), table],
        with_headline(verdicts, headline),
        notes=result.notes,
        methods=[CAPPING, how, *design_sentences(result.roles)],
        references=[HOLM],
        counts={f"judged with {scheme}": int(ranking["n"].iloc[0]) for scheme, ranking in rankings.items()},
        rank=20,
        ranking=ranking_table(
            first_ranking,
            f"The scores, ranked as predictors of {result.event}",
            f"By what each adds to the C of {result.adjustment}, which is {first_ranking['c_covariates'].iloc[0]:.3f}, "
            f"in {first_scheme} of {first_ranking['n'].iloc[0]:,} people.",
            {"gain": GAIN},
        ),
    )


def _rivals(result: LeaderboardResult, ranking: pd.DataFrame) -> pd.DataFrame:
    """The rows behind the leader, without any that repeat another or the leader itself."""
    rows = shared_rows_in(ranking[["method", "gain"]], result.methods)
    leader = ranking["method"].iloc[0]
    others = [row for row in rows if result.methods[leader] not in (row.score, *row.others)]
    return without_repeats(ranking, others)


def _headline(result: LeaderboardResult, ranking: pd.DataFrame) -> str:
    leader = ranking.iloc[0]
    name = display_name(result.methods[leader["method"]])
    rivals = _rivals(result, ranking)
    if not leader["gain_low"] > 0:
        return f"Out of sample, {name} comes first, but even it adds nothing clear to {result.adjustment}."
    flattered = " Its published coefficients are in sample." if leader["in_sample"] else ""
    if rivals.empty:
        alike = " The other methods give the same scores." if len(ranking) > 1 else ""
        return f"Out of sample, {name} predicts {result.event} beyond {result.adjustment}.{alike}{flattered}"
    return f"Out of sample, {standing_headline(name, _close(result, rivals), len(rivals))}.{flattered}"


def _on_backwards(result: LeaderboardResult, scheme: str, ranking: pd.DataFrame) -> list[str]:
    """Of a score that adds nothing clear, the direction is chance."""
    backwards = ranking[ranking["method"].isin(result.backwards[scheme]) & (ranking["gain_low"] > 0)]
    return backwards_sentences(display_names(result.methods, backwards["method"]), result.event)


def _close(result: LeaderboardResult, rivals: pd.DataFrame) -> list[str]:
    """The rivals that the leader is not clearly ahead of. A lead without an interval is not clear."""
    return display_names(result.methods, rivals.loc[~(rivals["p_holm"] < LEVEL), "method"])


def _verdict(result: LeaderboardResult, scheme: str, ranking: pd.DataFrame) -> Verdict:
    leader = ranking.iloc[0]
    name = display_name(result.methods[leader["method"]])
    text = (
        f"With {scheme}, {name} leads: it adds {in_sentence(leader, 'gain', 4)} to a C-index of "
        f"{leader['c_covariates']:.3f}, among {leader['n']:,} people. {_standing(result, ranking)}"
    )
    sentences = [
        text,
        *_on_backwards(result, scheme, ranking),
        *capped_sentences(ranking, result.methods),
        *in_sample_sentences(result.in_sample[scheme], result.methods),
    ]
    is_doubtful = leader["in_sample"] or leader["method"] in result.backwards[scheme]
    is_good = leader["gain_low"] > 0 and not is_doubtful
    question = f"Which method predicts {result.event} best"
    return Verdict(question, " ".join(sentences), "good" if is_good else "plain", rank=30, heading=f"{question}?")


def _standing(result: LeaderboardResult, ranking: pd.DataFrame) -> str:
    """How the leader stands against the other methods."""
    if len(ranking) == 1:
        return "No other method is ranked."
    rivals = _rivals(result, ranking)
    if rivals.empty:
        return "The other methods give the same scores."
    close = _close(result, rivals)
    standing = f"not clearly ahead of {briefly_listed(close, 'or')}" if close else "clearly ahead of every other method"
    if len(rivals) < len(ranking) - 1:
        standing += " (identical scores are named once)"
    return f"It is {standing}. {meaning_of_clear(pairs=math.comb(len(ranking), 2))}"
