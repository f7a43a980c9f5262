"""What the menus offer. Methods, imputers, analyses and cohorts come from the library's registries."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import OWN_FILES
from bacalc_bench.app.reading import Table
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.names import IMPUTER_NAMES
from bacalc_bench.methods.registry import list_methods
from bacalc_bench.study.analyses import BUILT_IN

MOST_ARMS = 50
IMPUTER_LABELS = {
    "median": "Median",
    "mean": "Mean",
    "knn": "Nearest neighbours (knn)",
    "knn-sklearn": "scikit-learn's neighbours (knn-sklearn)",
    "mice": "Chained equations (mice)",
    "lowrank": "Low-rank completion (lowrank)",
    "none": "None",
}
ANALYSIS_NAMES = {
    "fidelity": "Differences between variants of a method",
    "agreement": "Agreement between the methods",
    "survival": "Prediction of the event",
    "bacalc-paper": "The BACalc paper's figures",
    "bioage-tables": "BioAge's tables",
    "imputers": "Comparison of the imputers",
    "ppa-model": "PPA's search for a model",
    "ppa": "PPA's explanations",
}
SCORE_KINDS = {"age": "An age in years", "rate": "A rate of ageing", "score": "Any other score"}
FIXED_MENUS = {
    "decimal": {"": "As the file shows", ".": "Point", ",": "Comma"},
    "time_unit": {"": "(not given)", "days": "Days", "months": "Months", "years": "Years"},
    "below_limit": {
        "": "Refuse them",
        "limit": "The limit",
        "half": "Half the limit",
        "sqrt2": "The limit / √2 (sqrt2)",
        "missing": "Missing",
    },
    "bioage": {"": "Default", "live": "BioAge itself, in R", "recorded": "Recordings of BioAge"},
    "details": {"": "Scores and accelerations", "yes": "Also intervals and residuals"},
    "effort": {"": "Default", "quick": "Quick", "full": "Full"},
}


class Item(NamedTuple):
    """One choice in a menu, perhaps under a heading. In a menu for each column, the heading is the column."""

    value: str
    label: str
    heading: str = ""
    description: str = ""


Menus = dict[str, list[Item]]


def standing_menus() -> Menus:
    """The menus that are the same whatever the data."""
    cohorts = _named(COHORTS, heading="Built in")
    methods = _methods()
    imputers = [Item(name, IMPUTER_LABELS.get(name, name)) for name in IMPUTER_NAMES]
    return {
        **{menu: _labelled(labels) for menu, labels in FIXED_MENUS.items()},
        "source": [Item(OWN_FILES, "My own files"), *cohorts],
        "train": [Item("", "The data themselves"), Item(OWN_FILES, "Other files of mine"), *cohorts],
        "methods": methods,
        "against": [Item("", "The method that it comes from"), *[item._replace(description="") for item in methods]],
        "impute": [Item("", "Each method's default"), *imputers],
        "analyses": _analyses(),
    }


def menus_of_columns(table: Table) -> Menus:
    """The menus that the data fill."""
    headers = table.data.headers
    logarithms = [f"log({header})" for header in headers]
    markers = [
        *_named(headers, heading="Columns"),
        *_named(table.computable, heading="Computed from others"),
        *_named(logarithms, heading="Logarithms"),
    ]
    return {"columns": _named(headers), "markers": markers, "units": _open_units(table.data)}


def menus_of_answers(data: Dataset, answers: Answers) -> Menus:
    """The menus that follow from what another field holds."""
    arms = classes_of(data, answers.text("arm"))
    kinds = [item for column in answers.picks["scores"] for item in _labelled(SCORE_KINDS, heading=column)]
    return {"arms": _named(arms[:MOST_ARMS]), "score_kinds": kinds}


def classes_of(data: Dataset, header: str) -> tuple[str, ...]:
    """A column's different values. There are none to tell if no column, or more than one, has this header."""
    return data.variable(header).groups.labels if header and data.headers.count(header) == 1 else ()


def _named(names: Iterable[str], heading: str = "") -> list[Item]:
    return [Item(name, name, heading) for name in names]


def _labelled(labels: Mapping[str, str], heading: str = "") -> list[Item]:
    return [Item(value, label, heading) for value, label in labels.items()]


def _methods() -> list[Item]:
    """Only registered names are offered, since any other could name code to run."""
    plain = []
    presets = []
    for entry in list_methods():
        if entry.name == entry.family:
            plain.append(Item(entry.name, entry.display_name, "Methods and published clocks", entry.summary))
        else:
            presets.append(Item(entry.name, entry.display_name, "As other tools compute them"))
    return [*plain, *presets]


def _analyses() -> list[Item]:
    """Those that run by name. The others always run, or have a field that turns them on."""
    items = []
    for name, listing in BUILT_IN.items():
        if not (listing.always or listing.options or listing.follows):
            items.append(Item(name, ANALYSIS_NAMES.get(name, name.replace("-", " ").capitalize())))
    return items


def _open_units(data: Dataset) -> list[Item]:
    """The possible units of each known marker whose own is not declared."""
    items = []
    for header in dict.fromkeys(data.headers):
        marker = parse_header(header).marker
        if marker and data.unit_of(header) is None:
            items += _named(marker.conversions, heading=header)
    return items
