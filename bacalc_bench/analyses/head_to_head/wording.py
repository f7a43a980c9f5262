"""The head-to-head in the report."""

from collections.abc import Iterable

import pandas as pd

from bacalc_bench.analyses.head_to_head import figures
from bacalc_bench.analyses.head_to_head.computation import HeadToHeadResult
from bacalc_bench.analyses.in_sample import in_sample_sentences, unless_marked
from bacalc_bench.analyses.ranking import GAIN, numbered, ranking_table, standing_headline
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    HARRELL,
    HOLM,
    backwards_sentences,
    capped_sentences,
    design_sentences,
    event_columns,
    meaning_of_clear,
)
from bacalc_bench.data.event_names import counted_events
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.formats import Column, in_sentence
from bacalc_bench.report.identical import shared_rows
from bacalc_bench.report.names import (
    display_name,
    display_names,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Tone, Verdict
from bacalc_bench.support.words import briefly_listed, listed

HOW = (
    "Scores were compared on the people who had them all, by paired differences in the C-index (Harrell et al., 1982) "
    "of their Cox models, and by each score's hazard ratio in a model with the other. Each of the two families of "
    "tests was corrected for the number of pairs (Holm, 1979)."
)
COLUMNS = {
    "first": Column(format="method"),
    "second": Column(format="method"),
    "given": Column(format="method"),
    "c_first": Column("C of the first", 4),
    "c_second": Column("C of the second", 4),
    "difference": Column("Difference in C", 4),
    "p_holm": Column("p, Holm", "p"),
    "residual_correlation": Column("r of residuals", 3),
    "hr_per_residual_sd": Column("Plain HR per residual SD", 3),
}
UNSHOWN = ("n", "deaths", "se", "coefficient", "hr_per_sd", "capped_coefficient", "capped_se", "capped_hr_per_sd")
PER_SD = "Hazard ratios are per SD of the residual from age, which is the fair step between scores."


def section(result: HeadToHeadResult) -> Section:
    return Section(
        "Head to head",
        _blocks(result),
        [_verdict(result)],
        notes=result.notes,
        methods=[CAPPING, HOW, *design_sentences(result.roles)],
        references=[HARRELL, HOLM],
        counts={"with follow-up, every covariate and every score": int(result.scores["n"].iloc[0])},
        rank=25,
        ranking=ranking_table(
            result.scores,
            f"The scores, ranked as predictors of {result.event}",
            f"By what each adds to {result.adjustment}, among the same {result.scores['n'].iloc[0]:,} people.",
            {"gain": GAIN, "capped_hr_per_residual_sd": Column("Hazard ratio per residual SD", 2)},
        ),
    )


def _blocks(result: HeadToHeadResult) -> list[Block]:
    columns = COLUMNS | event_columns(result.event)
    of_pairs = columns | {"in_sample": Column("Either in sample")}
    by_t = " It rests on t, with the design's degrees of freedom." if result.roles.psu or result.roles.strata else ""
    by_both = " It is never below that of the model's own errors." if result.scores["weighted"].any() else ""
    unshown = [*UNSHOWN, *unless_marked(result.in_sample)]
    if not result.pairs["same_score"].any():
        unshown.append("same_score")
    leader = result.scores.iloc[0]
    whom = f"{leader['n']:,} people, with {counted_events(leader['deaths'], result.event)}"
    return [
        Picture(figures.head_to_head, result),
        Table(
            "head_to_head_scores",
            result.scores,
            "Each score on the same people",
            f"Cox models of the capped score, adjusted for {result.adjustment}, among {whom}. {PER_SD}",
            columns=columns,
            hide=unshown,
            shape=numbered,
        ),
        Table(
            "head_to_head",
            result.pairs,
            "Paired differences in Harrell's C",
            "The first score's C less the second's, and the correlation of the capped scores' residuals from age. Only "
            f"the last p is corrected for the number of pairs.{by_t} Two scores that are all but the same are not "
            "tested.",
            columns=of_pairs,
            hide=unshown,
        ),
        Table(
            "head_to_head_given",
            result.given,
            "Each score's hazard ratio given the other",
            f"From one Cox model of both scores, adjusted for {result.adjustment}. {PER_SD} The corrected p is that of "
            f"the capped score.{by_t}{by_both}",
            columns=of_pairs,
            hide=[*unshown, "hr_per_year", "p"],
        ),
    ]


def _verdict(result: HeadToHeadResult) -> Verdict:
    """One verdict, on the score with the highest C against each of the others."""
    leader = result.scores.iloc[0]
    against_leader = result.pairs[result.pairs["first"] == leader["method"]]
    rivals = against_leader[~against_leader["same_score"]]
    twins = list(against_leader.loc[against_leader["same_score"], "second"])
    opening = f"Among the same {leader['n']:,} people, with {counted_events(leader['deaths'], result.event)},"
    sentences = [f"{opening} {_standing(result, rivals)}"]
    if twins:
        alike = listed(display_names(result.methods, [leader["method"], *twins]))
        sentences.append(f"{alike} say the same beyond {result.adjustment}.")
    if rivals["p_holm"].notna().any():
        sentences += _additions(result)
        sentences.append(meaning_of_clear(result.pairs["p_holm"].count()))
    sentences += backwards_sentences(display_names(result.methods, _backwards(result)), result.event)
    sentences += capped_sentences(result.scores, result.methods)
    sentences += in_sample_sentences(result.in_sample, result.methods)
    is_clear = len(rivals) > 0 and (rivals["p_holm"] < LEVEL).all() and leader["method"] not in result.in_sample
    question = f"Which score predicts {result.event} better?"
    tone: Tone = "good" if is_clear and leader["method"] not in _backwards(result) else "plain"
    return Verdict(question, " ".join(sentences), tone, rank=35, headline=_headline(result, rivals))


def _headline(result: HeadToHeadResult, rivals: pd.DataFrame) -> str:
    leader = result.scores["method"].iloc[0]
    if rivals["p_holm"].isna().all():
        return "Head to head, the scores cannot be told apart."
    close = _distinct(result, rivals.loc[~(rivals["p_holm"] < LEVEL), "second"])
    standing = standing_headline(display_name(result.methods[leader]), close, len(_distinct(result, rivals["second"])))
    flattered = " It is in sample." if leader in result.in_sample else ""
    backwards = backwards_sentences(_distinct(result, _backwards(result)), result.event)
    return " ".join([f"Head to head on the same people, {standing}.{flattered}", *backwards])


def _distinct(result: HeadToHeadResult, names: Iterable[str]) -> list[str]:
    """The display names of these scores, of which identical ones count once."""
    return [display_name(row.score) for row in shared_rows(result.methods, names)]


def _standing(result: HeadToHeadResult, rivals: pd.DataFrame) -> str:
    """Whom the leader is clearly ahead of. A score that is clearly ahead of none is never called the best."""
    leader = result.scores.iloc[0]
    name = display_name(result.methods[leader["method"]])
    its_c = f"{leader['c_index']:.3f}, against {leader['c_covariates']:.3f} for {result.adjustment} alone"
    if rivals.empty:
        return f"there is nothing to choose between the scores: Harrell's C is {its_c}."
    if rivals["p_holm"].isna().all():
        return f"the scores cannot be tested against one another. The highest C is {its_c}."
    is_beaten = rivals["p_holm"] < LEVEL
    beaten = _distinct(result, rivals.loc[is_beaten, "second"])
    close = _distinct(result, rivals.loc[~is_beaten, "second"])
    runner_up = rivals.iloc[0]
    second = display_name(result.methods[runner_up["second"]])
    lead = f"Its lead over {second} is {in_sentence(runner_up, 'difference', 4)}."
    if not close:
        return f"{name} predicts {result.event} clearly better than {briefly_listed(beaten)}: its C is {its_c}. {lead}"
    if beaten:
        return (
            f"{name} has the highest C: {its_c}. It is clearly ahead of {briefly_listed(beaten)}, but not of "
            f"{briefly_listed(close, 'or')}. {lead}"
        )
    return f"no score predicts {result.event} clearly best. The highest C is that of {name}: {its_c}. {lead}"


def _additions(result: HeadToHeadResult) -> list[str]:
    """Which scores still say something in a model with the leader, and whether the leader does."""
    leader = result.scores["method"].iloc[0]
    name = display_name(result.methods[leader])
    tested = result.given.dropna(subset="p_holm")
    of_others = tested[tested["given"] == leader]
    if of_others.empty:
        return []
    adding = _distinct(result, of_others.loc[of_others["p_holm"] < LEVEL, "method"])
    idle = _distinct(result, of_others.loc[of_others["p_holm"] >= LEVEL, "method"])
    parts = []
    if adding:
        parts.append(f"{briefly_listed(adding)} still {'adds' if len(adding) == 1 else 'add'} something")
    if idle:
        parts.append(f"{briefly_listed(idle)} {'adds' if len(idle) == 1 else 'add'} nothing clear")
    sentences = [f"With {name} in the model, {'; '.join(parts)}."]

    of_leader = tested[tested["method"] == leader]
    covering = _distinct(result, of_leader.loc[of_leader["p_holm"] >= LEVEL, "given"])
    if covering:
        sentences.append(f"{name} itself adds nothing clear to {briefly_listed(covering, 'or')}.")
    else:
        others = _distinct(result, of_leader["given"])
        sentences.append(f"{name} itself adds to {others[0] if len(others) == 1 else 'each of them'}.")
    return sentences


def _backwards(result: HeadToHeadResult) -> list[str]:
    """The scores whose lower values clearly go with the event."""
    return list(result.scores.loc[result.scores["capped_hr_per_sd_high"] < 1, "method"])
