"""The leaderboard in the report."""

import math
from collections import ChainMap

import pandas as pd

from bacalc_bench.analyses.in_sample import in_sample_sentences, unless_marked
from bacalc_bench.analyses.leaderboard import figures
from bacalc_bench.analyses.leaderboard.computation import LeaderboardResult
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    HOLM,
    capped_sentences,
    design_sentences,
    event_columns,
    meaning_of_clear,
)
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.formats import Column, in_sentence
from bacalc_bench.report.section import Picture, Section, Table, Verdict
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
        columns={"behind_leader": Column(format=4), "p_holm": Column("p, Holm", "p"), **event_columns(result.event)},
        hide=hidden,
    )
    how = (
        f"Methods were ranked out of sample ({listed(rankings)}), with imputation, method, limits and Cox model all "
        "from the training part. Tests of their differences were corrected for the number of pairs (Holm, 1979)."
    )
    return Section(
        TITLE,
        [Picture(figures.leaderboard, result), table],
        [_verdict(result, scheme, ranking) for scheme, ranking in rankings.items()],
        notes=result.notes,
        methods=[CAPPING, how, *design_sentences(result.roles)],
        references=[HOLM],
        counts={f"judged with {scheme}": int(ranking["n"].iloc[0]) for scheme, ranking in rankings.items()},
        rank=20,
    )


def _verdict(result: LeaderboardResult, scheme: str, ranking: pd.DataFrame) -> Verdict:
    leader = ranking.iloc[0]
    text = (
        f"With {scheme}, {leader['method']} leads: it adds {in_sentence(leader, 'gain', 4)} to a C-index of "
        f"{leader['c_covariates']:.3f}, among {leader['n']:,} people. {_standing(ranking.iloc[1:])}"
    )
    sentences = [text, *capped_sentences(ranking), *in_sample_sentences(result.in_sample[scheme])]
    is_good = leader["gain_low"] > 0 and not leader["in_sample"]
    question = f"Which method predicts {result.event} best"
    return Verdict(question, " ".join(sentences), "good" if is_good else "plain", rank=30)


def _standing(others: pd.DataFrame) -> str:
    """How the leader stands against the other methods. A lead without an interval is not clear."""
    if others.empty:
        return "No other method is ranked."
    close = list(others.loc[~(others["p_holm"] < LEVEL), "method"])
    standing = f"not clearly ahead of {briefly_listed(close, 'or')}" if close else "clearly ahead of every other method"
    return f"It is {standing}. {meaning_of_clear(pairs=math.comb(len(others) + 1, 2))}"
