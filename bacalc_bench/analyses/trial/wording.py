"""The trial in the report."""

from functools import partial

import pandas as pd

from bacalc_bench.analyses.characteristics import ENDINGS, table_one, with_covariates_named
from bacalc_bench.analyses.differences import (
    MOVED,
    P_HOLM,
    YEARS,
    Row,
    decimals_for,
    holm_sentence,
    in_words,
    short_number,
    signed,
)
from bacalc_bench.analyses.survival.sentences import HOLM, design_sentences
from bacalc_bench.analyses.trial import figures
from bacalc_bench.analyses.trial.computation import OF_MARKERS, TrialResult
from bacalc_bench.analyses.trial.effects import UNSHRUNK
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.cells import across
from bacalc_bench.report.formats import Column, number
from bacalc_bench.report.identical import shared_rows_in, without_repeats
from bacalc_bench.report.names import (
    display_name,
    display_names,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.support.arrays import Z95
from bacalc_bench.support.words import briefly_listed, listed

QUESTION = "What does the trial show?"
RANK = 15
VICKERS = (
    "Vickers AJ, Altman DG. Analysing controlled trials with baseline and follow up measurements. "
    "BMJ 2001;323:1123-1124. doi:10.1136/bmj.323.7321.1123."
)
UNSHOWN = ("years", "n", "se", "df", "sd_of_score", "residual_sd")
DROPOUT_COLUMNS = {
    "missed": Column("Missed, but came later"),
    "share": Column("Share dropped out", "share"),
    "deaths": Column("Of those, with the event"),
    "p": Column("p, between arms", "p"),
}


def section(result: TrialResult) -> Section:
    how = (
        "At each visit, each score was regressed on the arm, the baseline score, and baseline "
        f"{result.adjustment} (analysis of covariance; Vickers and Altman, 2001), among the people who had both "
        "scores. The tests of a visit's arms and scores were corrected together (Holm, 1979)."
    )
    return Section(
        "Trial",
        [*_of_effects(result), *_of_people(result), _of_sample_sizes(result)],
        _verdicts(result),
        notes=result.notes,
        methods=[how, *design_sentences(result.roles)],
        references=[HOLM, VICKERS],
        counts={
            "with an arm and a baseline visit": result.enrolled,
            "in the largest comparison of arms": int(result.effects["n"].max()),
        },
        rank=RANK,
    )


def _of_effects(result: TrialResult) -> list[Block]:
    columns = {
        "n_arm": Column("n, arm"),
        "n_control": Column("n, control"),
        "effect": Column("Effect", decimals_for(result.effects)),
        "effect_in_sd": Column("In baseline SDs", 2),
        "p_holm": P_HOLM,
        "concerns": Column("People concerned"),
    }
    return [
        Picture(figures.trial_effects, result),
        Table(
            "trial_effects",
            result.effects,
            f"Each arm against {result.control}",
            f"The difference in the score at the visit, allowing for the baseline score, {result.adjustment}. Below 0, "
            "the arm seems younger. For an age, the SD is that of the acceleration. Holm's correction is over the arms "
            "and scores of each visit.",
            columns=columns,
            hide=UNSHOWN,
        ),
        Table(
            "trial_checks",
            result.checks,
            f"The effects at {result.main_visit}, checked" if len(_at(result.checks, result.main_visit)) else "",
            "The same models without the people whose score at either visit rests on an imputed marker, which cannot "
            "show a treatment; and with extreme scores capped. Each check is made only where it concerns someone. KDM "
            "is drawn towards age, so its effect is also given on BA_E, which rests on the markers alone.",
            columns=columns,
            hide=[*UNSHOWN, "visit", "effect_in_sd"],
            shape=partial(_at, visit=result.main_visit),
        ),
    ]


def _of_people(result: TrialResult) -> list[Block]:
    return [
        table_one("trial_baseline", result.baseline, "The arms at baseline", bool(result.effects["weighted"].any())),
        Table(
            "trial_dropout",
            result.dropout,
            "Who dropped out",
            "Someone is seen if they have any score, and has dropped out if they have none at this or any later visit. "
            "The test is Fisher's for two arms, and chi-squared for more.",
            columns=DROPOUT_COLUMNS,
        ),
        Table(
            "trial_dropout_baseline",
            result.dropout_baseline,
            "Those who dropped out, at baseline" if len(_at(result.dropout_baseline, result.main_visit)) else "",
            f"Means, or a class's share, by who had dropped out at {result.main_visit}; the CSV file has every visit. "
            "The difference is in SDs, and is noisy where few dropped out.",
            columns={
                "characteristic": Column(format="method"),
                **{name: Column(format=2) for name in ("stayed", "dropped_out", "standardised_difference")},
            },
            hide=["visit"],
            shape=partial(_characteristics_at, visit=result.main_visit),
            endings=ENDINGS,
        ),
    ]


def _of_sample_sizes(result: TrialResult) -> Table:
    return Table(
        "trial_sample_size",
        result.sample_sizes,
        "People per arm, for a further trial",
        f"For two equal arms and a two-sided test at {LEVEL} at {result.main_visit}, from this trial's residual SD; "
        "the CSV file has every visit. In brackets is how many to enrol, if as many are lost as here. People are taken "
        "to be randomised one by one. For KDM, plan by BA_E unless the effect is meant after shrinkage towards age.",
        columns={
            "residual_sd": Column("Residual SD"),
            "effect": Column("Effect to detect"),
            "effect_in_sd": Column("In baseline SDs", 2),
        },
        shape=partial(_powers_across, visit=result.main_visit),
        endings={OF_MARKERS: ", BA_E"},
    )


def _at(table: pd.DataFrame, visit: str) -> pd.DataFrame:
    """A table's rows for one visit."""
    return table[table["visit"] == visit] if len(table) else table


def _characteristics_at(table: pd.DataFrame, visit: str) -> pd.DataFrame:
    return with_covariates_named(_at(table, visit))


def _powers_across(table: pd.DataFrame, visit: str) -> pd.DataFrame:
    shown = _at(table, visit)
    cells = []
    for needed, enrolled in zip(shown["n_per_arm"], shown["enrol_per_arm"], strict=True):
        cells.append("over ten million" if pd.isna(needed) else f"{number(needed)} ({number(enrolled)})")
    shown = shown.assign(
        effect=shown["effect"].map(short_number), power=[f"{100 * power:g}% power" for power in shown["power"]]
    )
    return across(shown, ["method", "unit", "residual_sd", "effect", "effect_in_sd"], cells, spread="power")


def _verdicts(result: TrialResult) -> list[Verdict]:
    """One verdict for each arm, and one on what they rest on."""
    effects = _at(result.effects, result.main_visit)
    methods = shared_rows_in(effects, result.methods)
    names = {method.name: method.in_sentence for method in methods}
    distinct = without_repeats(effects, methods)
    texts = []
    for arm, own in distinct.groupby("arm", sort=False):
        sentences = [f"Arm “{arm}” against “{result.control}”, at {result.main_visit}."]
        for effect in own.to_dict("records"):
            people = f"from {effect['n_arm']:,} and {effect['n_control']:,} people"
            sentences.append(f"{_finding(effect, names[effect['method']])}: {in_words(effect, 'effect')}, {people}.")
            sentences += _checked(result, effect)
        texts.append("\n".join(sentences))
    caveat = "These are effects if the arms were randomised. They are effects on scores, and need not be on health."
    texts.append(" ".join([*_dropout(result), caveat, *holm_sentence(int(effects["p_holm"].notna().sum()))]))
    return with_headline([Verdict(QUESTION, text, rank=RANK) for text in texts], _headline(result, distinct))


def _headline(result: TrialResult, effects: pd.DataFrame) -> str:
    """For each arm, the scores on which it has a clear effect."""
    sentences = []
    for arm, own in effects.groupby("arm", sort=False):
        clear = own[own["p_holm"] < LEVEL].to_dict("records")
        opening = f"At {result.main_visit}, arm “{arm}”"
        if own["p_holm"].isna().all():
            sentences.append(f"{opening} cannot be tested against “{result.control}”.")
            continue
        if not clear:
            sentences.append(f"{opening} does not clearly differ from “{result.control}” by any score.")
            continue
        sizes = [f"{signed(row, 'effect')} in {display_name(result.methods[row['method']])}" for row in clear]
        others = display_names(result.methods, own.loc[own["p_holm"] >= LEVEL, "method"])
        not_by = f" There is no clear effect on {briefly_listed(others, 'or')}." if others else ""
        sentences.append(f"{opening} clearly differs from “{result.control}”: {briefly_listed(sizes)}.{not_by}")
    return " ".join([*sentences, "An effect on a score need not be one on health."])


def _finding(effect: Row, method: str) -> str:
    if pd.isna(effect["p_holm"]):
        return f"By {method} the effect cannot be tested"
    if effect["p_holm"] >= LEVEL:
        return f"By {method} there is no clear effect{' after correction' if effect['p'] < LEVEL else ''}"
    if effect["unit"] == YEARS:
        return f"By {method} its people are clearly {'older' if effect['effect'] > 0 else 'younger'}"
    return f"By {method} its people score clearly {'higher' if effect['effect'] > 0 else 'lower'}"


def _checked(result: TrialResult, effect: Row) -> list[str]:
    """What a check leaves of the effect, if that is another answer."""
    sentences = []
    for check in _at(result.checks, result.main_visit).to_dict("records"):
        is_own = check["method"] == effect["method"] and check["arm"] == effect["arm"]
        if not is_own:
            continue
        if check["check"] == UNSHRUNK:
            name = display_name(result.methods[effect["method"]])
            sentences.append(
                f"{name} is drawn towards age, which shrinks any effect on it; on its markers' own scale "
                f"(BA_E) the effect is {in_words(check, 'effect')}."
            )
        elif _has_moved(check, effect):
            sentences.append(f"But {check['check']} it is {in_words(check, 'effect')}.")
    return sentences


def _has_moved(check: Row, effect: Row) -> bool:
    """Whether a check moves the effect by much, and by more than leaving out people at random would."""
    by_chance = Z95 * abs(check["se"] ** 2 - effect["se"] ** 2) ** 0.5 if check["n"] < effect["n"] else 0
    return abs(check["effect"] - effect["effect"]) > max(MOVED * min(check["se"], effect["se"]), by_chance)


def _dropout(result: TrialResult) -> list[str]:
    counts = _at(result.dropout, result.main_visit)
    if not counts["dropped_out"].any():
        return [f"Nobody had dropped out by {result.main_visit}."]
    shares = [
        f"{row['dropped_out']:,} of {row['enrolled']:,} in “{row['arm']}” ({row['share']:.0%})"
        for row in counts.to_dict("records")
    ]
    sentences = [f"By {result.main_visit}, {listed(shares)} had dropped out."]
    if counts["p"].iloc[0] < LEVEL:
        sentences.append("The arms clearly differ in that, which may bias the effects.")
    return sentences
