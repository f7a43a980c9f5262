"""The built-in cohorts, and loading a cohort or files by the same names that commands take."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.cohorts import bioage_nhanes, cdc_nhanes, nhanes_dnam, nhanes_retest, synthetic
from bacalc_bench.data.cohorts.sources import Source
from bacalc_bench.data.dataset import Dataset, Provenance
from bacalc_bench.data.io.readers import ReadOptions, read_files, with_options
from bacalc_bench.data.roles import Roles
from bacalc_bench.support.errors import InputError

DEMO_FILE = Path(__file__).with_name("demo.csv")
PAPER_PANEL = [
    "albumin",
    "alp",
    "bun",
    "creat",
    "hba1c",
    "lncrp",
    "lymph",
    "mcv",
    "glucose",
    "rdw",
    "totchol",
    "wbc",
    "sbp",
]
FOLLOWED_TO_DEATH = Roles(age="age", time="time", time_unit="months", event="death")


def _no_cautions(years: set[int], markers: set[str], weights: str | None) -> list[str]:
    return []


@dataclass(frozen=True)
class BuiltInCohort:
    """`roles` are the columns that the cohort settles by itself. Without `units`, they are the catalogue's.

    `cautions` gives sentences for a report, from its people's values of `year`, its markers and ready-made scores, and
    its weights.
    """

    load: Callable[[], pd.DataFrame]
    sources: Callable[[], list[Source]]
    credit: str
    roles: Roles
    units: Mapping[str, str] | None = None
    synthetic: bool = False
    cautions: Callable[[set[int], set[str], str | None], list[str]] = _no_cautions


def _load_demo() -> pd.DataFrame:
    # Stored rather than drawn, so that its recording of BioAge outlives changes to NumPy's generators.
    return read_files([DEMO_FILE]).frame.reset_index(drop=True)


def _from_bioage(name: str, title: str) -> BuiltInCohort:
    return BuiltInCohort(
        load=partial(bioage_nhanes.load, name),
        sources=partial(bioage_nhanes.sources, name),
        credit=f"{title}, by the US National Center for Health Statistics, as curated for BioAge by Kwon and Belsky.",
        roles=replace(FOLLOWED_TO_DEATH, id="sampleID", sex="gender", markers=tuple(PAPER_PANEL)),
        units=bioage_nhanes.UNITS,
    )


def _from_cdc(calibrated: bool) -> BuiltInCohort:
    files = "NHANES 1999-2018 and its 2019 linked mortality files, by the US National Center for Health Statistics"
    values = "calibrated by its equations" if calibrated else "as published"
    return BuiltInCohort(
        load=partial(cdc_nhanes.load, calibrated=calibrated),
        sources=cdc_nhanes.sources,
        credit=f"{files}, with laboratory values {values}.",
        roles=replace(FOLLOWED_TO_DEATH, id="SEQN", sex="sex"),
        cautions=cdc_nhanes.cautions,
    )


COHORTS = {
    "demo": BuiltInCohort(
        load=_load_demo,
        sources=list,
        credit="A synthetic cohort that bacalc-bench generated.",
        roles=replace(FOLLOWED_TO_DEATH, id="id", sex="sex", markers=tuple(synthetic.DEMO.panel)),
        synthetic=True,
    ),
    "nhanes3": _from_bioage("nhanes3", "NHANES III (1988-1994)"),
    "nhanes3-hd": _from_bioage("nhanes3-hd", "Young, healthy adults of NHANES III"),
    "nhanes4": _from_bioage("nhanes4", "NHANES IV (1999-2018)"),
    "nhanes-cdc": _from_cdc(calibrated=True),
    "nhanes-cdc-raw": _from_cdc(calibrated=False),
    "nhanes-dnam": BuiltInCohort(
        load=nhanes_dnam.load,
        sources=nhanes_dnam.sources,
        credit="NHANES 1999-2002, its DNA methylation biomarkers and its 2019 linked mortality files, by the US "
        "National Center for Health Statistics, with laboratory values calibrated by its equations.",
        roles=replace(FOLLOWED_TO_DEATH, id="SEQN", sex="sex"),
        cautions=nhanes_dnam.cautions,
    ),
    "nhanes-retest": BuiltInCohort(
        load=nhanes_retest.load,
        sources=nhanes_retest.sources,
        credit="NHANES 2001-2002 and its second-day examinations, by the US National Center for Health Statistics.",
        roles=Roles(id="SEQN", visit="day", age="age", sex="sex"),
    ),
}


def load_cohort(name: str) -> pd.DataFrame:
    """A built-in cohort. NHANES is downloaded on first use.

    Parameters
    ----------
    name : str
        "demo", "nhanes3", "nhanes3-hd", "nhanes4", "nhanes-cdc", "nhanes-cdc-raw", "nhanes-dnam" or "nhanes-retest".

    Returns
    -------
    pandas.DataFrame
        One row for each person, or in "nhanes-retest" for each examination. ``attrs["units"]`` has the markers'
        units, and methods also find the follow-up columns through ``attrs``.

    Examples
    --------
    >>> from bacalc_bench import load_cohort
    >>> people = load_cohort("demo")
    >>> people.shape, people.attrs["units"]["albumin"]
    ((2000, 19), 'g/dL')
    """
    return load_built_in(name).to_frame()


def load_built_in(name: str) -> Dataset:
    """A built-in cohort, with its units, roles and credit."""
    if name not in COHORTS:
        raise InputError(f"There is no cohort '{name}'. The cohorts are: {', '.join(COHORTS)}.")
    cohort = COHORTS[name]
    frame = cohort.load()
    units = cohort.units
    if units is None:
        units = {column: catalogue()[column].unit for column in frame.columns if column in catalogue()}
    return Dataset(frame, units, cohort.roles, provenance=Provenance(name, cohort.credit, cohort.synthetic))


def names_a_cohort(names: Sequence[str]) -> bool:
    """Whether the names are one built-in cohort. A file of the same name comes first."""
    return len(names) == 1 and names[0] in COHORTS and not Path(names[0]).is_file()


def load_people(names: Sequence[str], options: ReadOptions | None = None) -> Dataset:
    """One built-in cohort, or data files."""
    if names_a_cohort(names):
        return with_options(load_built_in(names[0]), options)
    return read_files([Path(name) for name in names], options)
