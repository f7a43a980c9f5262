"""The fits in the report, and the opening of the methods paragraph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from bacalc_bench import __version__
from bacalc_bench.analyses.fits.computation import FitsResult
from bacalc_bench.analyses.fits.equations_text import equations_text
from bacalc_bench.methods.external import External
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.levine import LEVINE
from bacalc_bench.methods.published.method import PublishedClock
from bacalc_bench.methods.published.optional import unmeasured_markers
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.names import (
    display_name,
    marker_in_sentence,
)
from bacalc_bench.report.section import Prose, Section, Table
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.words import listed

MOST_EQUATION_BLOCKS = 40
MOST_MARKERS_NAMED = 60


class Family(NamedTuple):
    """How a manuscript names a method, and the work that it cites."""

    words: str
    reference: str


KLEMERA_DOUBAL = (
    "Klemera P, Doubal S. A new approach to the concept and computation of biological age. "
    "Mech Ageing Dev 2006;127:240-248. doi:10.1016/j.mad.2005.10.004."
)
BIOAGE = (
    "Kwon D, Belsky DW. A toolkit for quantification of biological age from blood chemistry and organ function test "
    "data: BioAge. GeroScience 2021;43:2795-2808. doi:10.1007/s11357-021-00480-5."
)
FAMILIES = {
    "pca-dubina": Family(
        "the first principal component with Dubina's correction (Dubina et al., 1984)",
        "Dubina TL, Mints AY, Zhuk EV. Biological age and its estimation. III. Introduction of a correction to the "
        "multiple regression model of biological age in cross-sectional and longitudinal studies. "
        "Exp Gerontol 1984;19:133-143.",
    ),
    "kdm": Family("the Klemera-Doubal method (Klemera and Doubal, 2006)", KLEMERA_DOUBAL),
    "kdm-spline": Family(
        "the Klemera-Doubal method with a penalised spline for each marker (after Klemera and Doubal, 2006)",
        KLEMERA_DOUBAL,
    ),
    "phenoage": Family("PhenoAge trained with Gompertz models (Levine et al., 2018)", LEVINE.reference),
    "stack": Family(
        "stacked models of age (Wolpert, 1992)",
        "Wolpert DH. Stacked generalization. Neural Netw 1992;5:241-259. doi:10.1016/S0893-6080(05)80023-1.",
    ),
    "hd": Family(
        "homeostatic dysregulation (Cohen et al., 2013)",
        "Cohen AA, Milot E, Yong J, et al. A novel statistical approach shows evidence for multi-system physiological "
        "dysregulation during aging. Mech Ageing Dev 2013;134:110-117. doi:10.1016/j.mad.2013.01.004.",
    ),
    "ppa": Family(
        "personalized physiological age (Bernard et al., 2023)",
        "Bernard D, Doumard E, Ader I, et al. Explainable machine learning framework to predict personalized "
        "physiological aging. Aging Cell 2023;22:e13872. doi:10.1111/acel.13872.",
    ),
}
FAMILIES["ppa-minimal"] = FAMILIES["ppa"]
PARAMETER_NOTES = {
    "kdm": "For KDM, k, q and s are each marker's slope, intercept and residual SD on age, and w is (k / s)².",
    "kdm-spline": "For Spline KDM, s is the residual SD about the curve, and df its degrees of freedom: 1 for a line.",
}
KIND_OF_ONE = {
    "age": "was taken ready-made as an age in years, with its acceleration as the score minus age",
    "rate": "was taken ready-made as a rate of ageing, centred, and reported per SD",
    "score": "was taken ready-made as a score on a scale of its own, centred, and reported per SD",
}
KIND_OF_SEVERAL = {
    "age": "were taken ready-made as ages in years, with each acceleration as the score minus age",
    "rate": "were taken ready-made as rates of ageing, centred, and reported per SD",
    "score": "were taken ready-made as scores on scales of their own, centred, and reported per SD",
}
IMPUTATIONS = {
    "median": "replaced by the training median",
    "mean": "replaced by the training mean",
    "knn": "imputed from the five nearest complete training rows",
    "knn-sklearn": "imputed by scikit-learn's KNNImputer",
    "mice": "imputed once by chained linear regressions",
    "lowrank": "imputed by low-rank completion of the markers' normal scores",
    "none": "not imputed",
}


def section(result: FitsResult) -> Section:
    scores = result.scores
    equations = equations_text(scores)
    blocks = equations.split("\n\n")[:MOST_EQUATION_BLOCKS] if equations else []
    families = list(dict.fromkeys(_family(score) for score in _computed(scores).values()))
    references = list(dict.fromkeys(family.reference for family in families if family.reference))
    if any(score.origin for score in scores.values()):
        references.append(BIOAGE)
    in_study = {score.setup.entry.family for score in scores.values()}
    return Section(
        "Fitted equations",
        [
            Prose(blocks, verbatim=True),
            Table(
                "parameters",
                result.parameters,
                "Fitted parameters",
                " ".join(note for family, note in PARAMETER_NOTES.items() if family in in_study),
                shape=_methods_across,
            ),
            Table("equations", result.equations),
        ],
        notes=[note for score in scores.values() for note in score.model.notes_],
        methods=[*_what_was_computed(result, families), *_what_was_given(result, families), *_about_bioage(scores)],
        references=references,
        rank=90,
    )


def _methods_across(table: pd.DataFrame) -> pd.DataFrame:
    labels = ["group", "parameter"] if table["group"].nunique() > 1 else ["parameter"]
    return across(table, labels, estimates(table, "value", "precise")).fillna("")


def _computed(scores: Scores) -> dict[str, Score]:
    """The scores that are not ready-made columns."""
    return {name: score for name, score in scores.items() if not score.is_column}


def _family(score: Score) -> Family:
    """A published clock brings its own title and reference."""
    name = score.setup.entry.family
    model = score.model
    if isinstance(model, External) and model.like:
        model = model.like
    if name in FAMILIES:
        return FAMILIES[name]
    naming = score.setup.entry.naming
    unnamed = naming.quantity if naming else f"the method named {name}"
    if isinstance(model, PublishedClock):
        return Family(model.clock.title or unnamed, model.clock.reference)
    return Family(unnamed, "")


def _markers(score: Score) -> str:
    """The markers in words, with those apart for which a published clock had no values."""
    model = score.model
    blocks = model.get_params().get("blocks")
    if blocks:
        return f"{len(model.panel()):,} columns in the blocks {listed(blocks)}"
    held = unmeasured_markers(model.clock, score.sample) if isinstance(model, PublishedClock) else []
    measured = [marker for marker in model.panel() if marker not in held]
    if held and measured:
        return f"{_in_words(measured)} (with {_in_words(held)} held at the clock's means)"
    return _in_words(model.panel())


def _in_words(markers: Sequence[str]) -> str:
    if len(markers) > MOST_MARKERS_NAMED:
        return f"the {len(markers):,} in tables/missingness.csv"
    return listed(map(marker_in_sentence, markers))


def _what_was_computed(result: FitsResult, families: list[Family]) -> list[str]:
    if not families:
        return []
    methods = listed(family.words for family in families)
    scores = {display_name(score): score for score in _computed(result.scores).values()}
    markers = {name: _markers(score) for name, score in scores.items()}
    training = {name: _training(score) for name, score in scores.items() if score.model.trained}
    missing = {name: _missing_values(score.model) for name, score in scores.items()}
    return [
        f"Biological age was computed for a cohort of {result.people:,} people with bacalc-bench {__version__}, "
        f"by {methods}.",
        *_by_setting("The markers were", markers),
        *_by_setting("Training was on", training),
        *_by_setting("Missing values were", missing),
    ]


def _what_was_given(result: FitsResult, families: list[Family]) -> list[str]:
    """The sentences on ready-made columns. They open the paragraph if no method of the `families` was computed."""
    names_by_kind = defaultdict(list)
    for score in result.scores.values():
        if score.is_column:
            names_by_kind[score.kind].append(display_name(score))
    sentences = []
    if not families:
        sentences.append(
            f"Scores of ageing were assessed in a cohort of {result.people:,} people with bacalc-bench {__version__}."
        )
    for kind, names in names_by_kind.items():
        how = KIND_OF_ONE[kind] if len(names) == 1 else KIND_OF_SEVERAL[kind]
        sentences.append(f"{listed(names)} {how}.")
    return sentences


def _by_setting(opening: str, settings: Mapping[str, str]) -> list[str]:
    """One sentence for each distinct setting, naming its methods unless all share it."""
    sharing = defaultdict(list)
    for name, setting in settings.items():
        sharing[setting].append(name)
    if len(sharing) == 1:
        return [f"{opening} {setting}." for setting in sharing]
    return [f"{opening} {setting} for {listed(names)}." for setting, names in sharing.items()]


def _training(score: Score) -> str:
    on_itself = score.training is score.sample
    words = "the same people" if on_itself else f"a training set of {len(score.training):,} people"
    if score.model.by:
        words += f", separately by {score.model.by}"
    if score.training.weights is not None:
        words += ", with sampling weights"
    return words


def _missing_values(model: Method) -> str:
    words = IMPUTATIONS[model.impute]
    if model.impute != "none" and model.max_missing < 1:
        words += f", leaving out people who lacked more than {model.max_missing:.0%} of the markers"
    return words


def _about_bioage(scores: Scores) -> list[str]:
    origins = [score.origin for score in scores.values() if score.origin]
    if not origins:
        return []
    all_live = all(origin.source == "live" for origin in origins)
    how = "run live" if all_live else "as recorded from a run on the identical input"
    return [
        f"The reference was the R package BioAge {origins[0].version} (Kwon and Belsky, 2021) under "
        f"R {origins[0].r_version}, {how}."
    ]
