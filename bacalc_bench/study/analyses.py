"""The registry of analyses. Each is imported only when a study first uses it."""

import difflib
import pkgutil
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from bacalc_bench.analyses.analysis import Analysis
from bacalc_bench.support.errors import InputError

ENTRY_POINT_GROUP = "bacalc_bench.analyses"


class Listing(NamedTuple):
    """An analysis's class, or its address. It runs if a study names it, and also:

    `always`; or if the study sets one of the keys `options`; or if the study has the analysis that it `follows`.
    """

    implementation: type[Analysis[Any]] | str
    always: bool = False
    options: tuple[str, ...] = ()
    follows: str | None = None


# In the order in which they run.
BUILT_IN = {
    "fits": Listing("bacalc_bench.analyses.fits:Fits", always=True),
    "age": Listing("bacalc_bench.analyses.age:AgainstAge", always=True),
    "blocks": Listing("bacalc_bench.analyses.blocks:Blocks", always=True),
    "marker-curves": Listing("bacalc_bench.analyses.marker_curves:MarkerCurves", always=True),
    "kdm-curves": Listing("bacalc_bench.analyses.kdm_curves:KDMCurves", always=True),
    "bacalc-files": Listing("bacalc_bench.replications.bacalc_files:BACalcFiles", always=True),
    "fidelity": Listing("bacalc_bench.analyses.fidelity:Fidelity"),
    "agreement": Listing("bacalc_bench.analyses.agreement:Agreement"),
    "survival": Listing("bacalc_bench.analyses.survival:Survival"),
    "head-to-head": Listing("bacalc_bench.analyses.head_to_head:HeadToHead"),
    "associations": Listing("bacalc_bench.analyses.associations:Associations", options=("associations",)),
    "exposures": Listing("bacalc_bench.analyses.exposures:Exposures", options=("exposures",)),
    "trajectories": Listing("bacalc_bench.analyses.trajectories:Trajectories", options=("landmark",)),
    "trial": Listing("bacalc_bench.analyses.trial:Trial", options=("arm", "control")),
    "reliability": Listing("bacalc_bench.analyses.reliability:Reliability"),
    "sensitivity": Listing("bacalc_bench.analyses.sensitivity:Sensitivity"),
    "bacalc-paper": Listing("bacalc_bench.replications.bacalc_paper:BACalcPaper"),
    "bioage-tables": Listing("bacalc_bench.replications.bioage_tables:BioAgeTables"),
    "imputers": Listing("bacalc_bench.analyses.imputers:Imputers"),
    "leaderboard": Listing("bacalc_bench.analyses.leaderboard:Leaderboard"),
    "ppa-model": Listing("bacalc_bench.analyses.ppa_model:PPAModel"),
    "ppa": Listing("bacalc_bench.analyses.ppa:PPAExplanations"),
    "ppa-paper": Listing("bacalc_bench.replications.ppa_paper:PPAPaper", follows="ppa"),
    "bootstrap": Listing("bacalc_bench.analyses.bootstrap:Resampling", options=("bootstrap",)),
    "multiple-imputation": Listing(
        "bacalc_bench.analyses.multiple_imputation:MultipleImputation", options=("imputations",)
    ),
    "people": Listing("bacalc_bench.analyses.people:WhoIsIn", always=True),
    "provenance": Listing("bacalc_bench.analyses.provenance:Provenance", always=True),
}

# These run after a user's own too: one counts the people in the others, and one lists the libraries that they loaded.
LAST = ("people", "provenance")

_listings = dict(BUILT_IN)


def register_analysis(analysis: type[Analysis[Any]]) -> None:
    """Add your own analysis, for a study's `analyses` to name.

    Parameters
    ----------
    analysis : type
        A subclass of `Analysis`.

    Examples
    --------
    >>> from bacalc_bench import Analysis, Section, Study, register_analysis
    >>> class Nothing(Analysis):
    ...     name = "nothing"
    ...     def run(self, cohort, scores, findings):
    ...         return None
    ...     def section(self, result):
    ...         return Section("Nothing")
    >>> register_analysis(Nothing)
    >>> Study(data=["demo"], analyses=["nothing"]).analyses
    ['nothing']
    """
    if not (isinstance(analysis, type) and issubclass(analysis, Analysis) and hasattr(analysis, "name")):
        raise InputError("register_analysis takes a subclass of Analysis that has a name.")
    if analysis.name in BUILT_IN:
        raise InputError(f"The name '{analysis.name}' is taken. Choose another.")
    _listings[analysis.name] = Listing(analysis)


@cache
def _installed() -> dict[str, Listing]:
    from importlib.metadata import entry_points

    return {point.name: Listing(point.value) for point in entry_points(group=ENTRY_POINT_GROUP)}


def find_listing(name: str) -> Listing:
    if name in _listings:
        return _listings[name]
    if name in _installed():
        return _installed()[name]
    close = difflib.get_close_matches(name, _listings, n=1)
    if close:
        raise InputError(f"There is no analysis '{name}'. Did you mean '{close[0]}'?")
    optional = [known for known, listing in _listings.items() if not listing.always]
    raise InputError(f"There is no analysis '{name}'. The analyses are: {', '.join(optional)}.")


def analyses_to_run(named: Iterable[str], options_set: Iterable[str]) -> list[type[Analysis[Any]]]:
    """The classes of the analyses that a study asks for, each after those that it needs."""
    named = list(named)
    options_set = set(options_set)
    wanted = [
        name
        for name, listing in _listings.items()
        if name in named or listing.always or options_set.intersection(listing.options) or listing.follows in named
    ]
    in_order: dict[str, type[Analysis[Any]]] = {}
    for name in sorted([*wanted, *named], key=lambda name: name in LAST):
        _add_with_needs(name, in_order, waiting=())
    return list(in_order.values())


def _add_with_needs(name: str, in_order: dict[str, type[Analysis[Any]]], waiting: tuple[str, ...]) -> None:
    if name in waiting:
        raise InputError(f"The analyses {', '.join(waiting)} need one another, so none can run first.")
    if name in in_order:
        return
    implementation = find_listing(name).implementation
    analysis = pkgutil.resolve_name(implementation) if isinstance(implementation, str) else implementation
    for needed in analysis.needs:
        _add_with_needs(needed, in_order, (*waiting, name))
    in_order[name] = analysis
