"""The head-to-head in the report."""

import pandas as pd

from bacalc_bench.analyses.head_to_head import figures
from bacalc_bench.analyses.head_to_head.computation import HeadToHeadResult
from bacalc_bench.analyses.in_sample import in_sample_sentences, unless_marked
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    HARRELL,
    HOLM,
    capped_sentences,
    design_sentences,
    event_columns,
    meaning_of_clear,
)
from bacalc_bench.data.event_names import counted_events
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.formats import Column, in_sentence
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict
from bacalc_bench.support.words import briefly_listed, listed

HOW = (
    "Scores were compared on the people who had them all, by paired differences in the C-index (Harrell et al., 1982) "
    "of their Cox models, and by each score's hazard ratio in a model with the other. Each of the two families of "
    "tests was corrected for the number of pairs (Holm, 1979)."
)
COLUMNS = {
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
        sentences.append(f"{listed([leader['method'], *twins])} say the same beyond {result.adjustment}.")
    if rivals["p_holm"].notna().any():
        sentences += _additions(result)
        sentences.append(meaning_of_clear(result.pairs["p_holm"].count()))
    sentences += _reversed(result)
    sentences += capped_sentences(result.scores)
    sentences += in_sample_sentences(result.in_sample)
    is_clear = len(rivals) > 0 and (rivals["p_holm"] < LEVEL).all() and leader["method"] not in result.in_sample
    question = f"Which score predicts {result.event} better"
    return Verdict(question, " ".join(sentences), "good" if is_clear else "plain", rank=35)


def _standing(result: HeadToHeadResult, rivals: pd.DataFrame) -> str:
    """Whom the leader is clearly ahead of. A score that is clearly ahead of none is never called the best."""
    leader = result.scores.iloc[0]
    name = leader["method"]
    its_c = f"{leader['c_index']:.3f}, against {leader['c_covariates']:.3f} for {result.adjustment} alone"
    if rivals.empty:
        return f"there is nothing to choose between the scores: Harrell's C is {its_c}."
    if rivals["p_holm"].isna().all():
        return f"the scores cannot be tested against one another. The highest C is {its_c}."
    beaten = list(rivals.loc[rivals["p_holm"] < LEVEL, "second"])
    close = [rival for rival in rivals["second"] if rival not in beaten]
    runner_up = rivals.iloc[0]
    lead = f"Its lead over {runner_up['second']} is {in_sentence(runner_up, 'difference', 4)}."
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
    name = result.scores["method"].iloc[0]
    tested = result.given.dropna(subset="p_holm")
    of_others = tested[tested["given"] == name]
    if of_others.empty:
        return []
    adding = list(of_others.loc[of_others["p_holm"] < LEVEL, "method"])
    idle = [other for other in of_others["method"] if other not in adding]
    parts = []
    if adding:
        parts.append(f"{briefly_listed(adding)} still {'adds' if len(adding) == 1 else 'add'} something")
    if idle:
        parts.append(f"{briefly_listed(idle)} {'adds' if len(idle) == 1 else 'add'} nothing clear")
    sentences = [f"With {name} in the model, {'; '.join(parts)}."]

    of_leader = tested[tested["method"] == name]
    covering = list(of_leader.loc[of_leader["p_holm"] >= LEVEL, "given"])
    if covering:
        sentences.append(f"{name} itself adds nothing clear to {briefly_listed(covering, 'or')}.")
    else:
        others = of_leader["given"].iloc[0] if len(of_leader) == 1 else "each of them"
        sentences.append(f"{name} itself adds to {others}.")
    return sentences


def _reversed(result: HeadToHeadResult) -> list[str]:
    """A Cox model gains as much from a score that runs backwards, which C alone would hide."""
    names = list(result.scores.loc[result.scores["capped_hr_per_sd_high"] < 1, "method"])
    if not names:
        return []
    return [f"For {listed(names)} it is the lower scores that go with {result.event}."]
