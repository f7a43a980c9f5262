"""NHANES 1999-2018 from the CDC's own files, by the mapping in cdc_variables.toml."""

import io
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.cohorts import calibration
from bacalc_bench.data.cohorts.completeness import is_whole_mortality_file, is_whole_xpt
from bacalc_bench.data.cohorts.sources import Source, cached_table
from bacalc_bench.data.io.limits import unpacked_bytes
from bacalc_bench.data.io.typed_formats import read_statistical
from bacalc_bench.support.progress import track

MAPPING = Path(__file__).with_name("cdc_variables.toml")
# The code and settings on which a table of these files depends.
RECIPE = (Path(__file__), Path(calibration.__file__), MAPPING)
SURVEY_ADDRESS = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
MORTALITY_ADDRESS = "https://ftp.cdc.gov/pub/Health_Statistics/NCHS/datalinkage/linked_mortality"
XPT_START = b"HEADER RECORD*******LIB"
# A mortality file starts with its first person's number.
MORTALITY_STARTS = (b"0", b"1", b"2", b"3", b"4", b"5", b"6", b"7", b"8", b"9")
WEIGHTS = ["survey_weight", "survey_weight_2yr"]
# The CDC gives these two cycles one weight for their four years together.
FOUR_YEAR_CYCLES = (1999, 2001)
# The codes of a yes-or-no question. The third means "borderline" for diabetes, and "unknown" for pregnancy.
YES = 1
NO = 2
BORDERLINE = 3
MALE = 1
# From this cycle on RDW is higher, and the CDC gives no equation for it.
RDW_RISE = 2013


@cache
def mapping() -> dict[str, Any]:
    """Read cdc_variables.toml, whose comments explain each of its tables."""
    return tomllib.loads(MAPPING.read_text("utf-8"))


def labs() -> list[str]:
    """List the cohort's laboratory markers by their names in the catalogue."""
    return list(mapping()["labs"])


def sources() -> list[Source]:
    """List the public files that the cohort is built from."""
    return cycle_sources(_first_years())


def cycle_sources(years: Sequence[int]) -> list[Source]:
    """List the survey and mortality files of some cycles, each given by its first year."""
    files = []
    for year in years:
        files += survey_sources(year)
        files.append(_mortality_source(year))
    return files


def load(calibrated: bool = True) -> pd.DataFrame:
    """Load everyone of every age, so that any subgroup can be a domain of the whole design.

    Unless `calibrated`, the laboratory values stay as they were published.
    """
    name = "nhanes-cdc" if calibrated else "nhanes-cdc-raw"
    return cached_table(name, sources(), RECIPE, build=partial(build, years=_first_years(), calibrated=calibrated))


def cautions(years: set[int], markers: set[str], weights: str | None) -> list[str]:
    """Say what a report must warn of, given its people's values of `year`, its markers and its column of weights.

    The markers are named without any logarithm around them.
    """
    sentences = []
    uses_rdw = any(parse_header(marker).key == "rdw" for marker in markers)
    if uses_rdw and years and min(years) < RDW_RISE <= max(years):
        sentences.append(
            f"These people were examined both before and from {RDW_RISE}, when NHANES's median RDW rose from 12.7% "
            "to 13.4%. The CDC gives no equation for that rise, so scores that use RDW differ between the two "
            "periods: Levine's PhenoAge by about 2.6 years."
        )
    four_year_cycles = years.intersection(FOUR_YEAR_CYCLES)
    if weights == "survey_weight" and len(four_year_cycles) == 1:
        (year,) = four_year_cycles
        sentences.append(
            f"survey_weight rests on the four-year weight of 1999-2002, but of those years these people cover only "
            f"{year}-{year + 1}. Use survey_weight_2yr as their weights."
        )
    return sentences


def _first_years() -> list[int]:
    """List the two-year cycles, each by its first year."""
    return [int(year) for year in mapping()["files"]]


def survey_sources(year: int, files: str = "files") -> list[Source]:
    """List a cycle's survey files, as the mapping's table `files` names them."""
    return [survey_source(year, name) for name in mapping()[files][str(year)].split()]


def survey_source(year: int, name: str) -> Source:
    """Give one survey file, which the CDC keeps under its cycle's first year."""
    address = f"{SURVEY_ADDRESS}/{year}/DataFiles/{name}.xpt"
    return Source(f"cdc/{year}/{name}.xpt", address, starts_with=XPT_START, is_whole=is_whole_xpt)


def _mortality_source(year: int) -> Source:
    file = f"NHANES_{year}_{year + 1}_MORT_2019_PUBLIC.dat"
    is_whole = partial(is_whole_mortality_file, people=mapping()["people"][str(year)])
    return Source(
        f"cdc/mortality/{file}", f"{MORTALITY_ADDRESS}/{file}", starts_with=MORTALITY_STARTS, is_whole=is_whole
    )


@dataclass(frozen=True)
class Cycle:
    """One cycle's variables under the CDC's names, each with a row for everyone in `people`."""

    year: int
    people: pd.Index
    variables: dict[str, pd.Series]

    def constant(self, value: float) -> pd.Series:
        """Make a column with the same value for everyone."""
        return pd.Series(value, index=self.people, dtype=float)

    def select(self, names: list[str]) -> pd.DataFrame:
        """Give those of the variables that this cycle has, in the catalogue's units, or else one empty column."""
        factors = mapping()["scale"]
        found = [self.variables[name] * factors.get(name, 1) for name in names if name in self.variables]
        if not found:
            found = [self.constant(np.nan)]
        return pd.concat(found, axis=1)

    def first_of(self, names: list[str]) -> pd.Series:
        """Give a variable that has had several names, under the first of them that this cycle has."""
        return self.select(names).iloc[:, 0]


def build(paths: list[Path], years: Sequence[int], calibrated: bool) -> pd.DataFrame:
    """Stack the cycles, each joined to its mortality follow-up. `paths` are those of their `cycle_sources`."""
    path_of = dict(zip(cycle_sources(years), paths, strict=True))
    tables = []
    for year in track(years, "Reading the CDC's cycles", len(years)):
        cycle = read_cycle(year, [path_of[source] for source in survey_sources(year)])
        mortality = _read_mortality(year, path_of[_mortality_source(year)])
        tables.append(cycle_table(cycle, calibrated).join(mortality))
    return with_ids(pd.concat(tables))


def cycle_table(cycle: Cycle, calibrated: bool) -> pd.DataFrame:
    """Give a cycle's people with the cohort's columns, except for follow-up."""
    columns = _derive_columns(cycle)
    if calibrated:
        return calibration.calibrated(columns, cycle.year, cycle.variables, mapping()["calibration"])
    return columns


def with_ids(by_person: pd.DataFrame) -> pd.DataFrame:
    """Turn an index of people's numbers into the first column, SEQN, as text."""
    table = by_person.rename_axis("SEQN").reset_index()
    return table.assign(SEQN=table["SEQN"].astype(int).astype("string[pyarrow]"))


def read_cycle(year: int, paths: list[Path]) -> Cycle:
    """Read a cycle's survey files. The first of them says who took part."""
    files = [_read_survey_file(path) for path in paths]
    people = files[0].index
    variables: dict[str, pd.Series] = {}
    for file in files:
        variables.update(file.reindex(people).items())
    return Cycle(year, people, variables)


def _read_survey_file(path: Path) -> pd.DataFrame:
    """Read one file by person, without the variables that the mapping says to ignore in it."""
    ignored = []
    for prefix, names in mapping()["ignore"].items():
        if path.name.startswith(prefix):
            ignored += names
    return read_statistical(path, ".xpt").drop(columns=ignored, errors="ignore").set_index("SEQN")


def _derive_columns(cycle: Cycle) -> pd.DataFrame:
    """Turn the CDC's variables into the cohort's columns, by one table of the mapping after another."""
    rules = mapping()
    columns = {"year": cycle.constant(cycle.year)}
    for name, variables in (rules["plain"] | rules["labs"]).items():
        columns[name] = cycle.first_of(variables)
    for name, variables in rules["readings"].items():
        # A blood pressure of 0 is no reading.
        columns[name] = cycle.select(variables).replace(0, np.nan).mean(axis=1)
    for name, questions in rules["reported"].items():
        no_codes = [NO] if name == "pregnant" else [NO, BORDERLINE]
        columns[name] = _any_yes(cycle, questions, no_codes)
    youngest, oldest = rules["pregnancy_ages"][str(cycle.year)]
    not_recorded = (columns["sex"] == MALE) | ~columns["age"].between(youngest, oldest)
    columns["pregnant"] = columns["pregnant"].mask(not_recorded & columns["pregnant"].isna(), 0.0)
    for name, rule in rules["coded"].items():
        columns[name] = _labelled(cycle.first_of(rule["from"]), rule["labels"])
    # Those who never smoked were not asked whether they smoke now.
    columns["smokes_now"] = columns["smokes_now"].mask(columns["ever_smoked"] == 0, "No")
    for name, rule in rules["classes"].items():
        columns[name] = _classified(columns[rule["of"]], rule["cuts"], rule["labels"], rule["reference"])
    columns["survey_weight"] = _pooled_weight(cycle)
    columns["survey_weight_2yr"] = cycle.variables["WTMEC2YR"]
    return pd.DataFrame(columns)


def _any_yes(cycle: Cycle, questions: list[str], no_codes: list[int]) -> pd.Series:
    """Give 1 if any question was answered yes, otherwise 0 if any was answered no, and otherwise NaN."""
    answers = cycle.select(questions)
    said_no = answers.isin(no_codes).any(axis=1)
    said_yes = (answers == YES).any(axis=1)
    return cycle.constant(np.nan).mask(said_no, 0.0).mask(said_yes, 1.0)


def _labelled(codes: pd.Series, codes_by_label: dict[str, list[int]]) -> pd.Series:
    """Turn codes into categories. Codes without a label, such as that for a refusal, become missing."""
    label_of = {}
    for label, its_codes in codes_by_label.items():
        for code in its_codes:
            label_of[code] = label
    return codes.map(label_of).astype(pd.CategoricalDtype(list(codes_by_label)))


def _classified(values: pd.Series, cuts: list[float], labels: list[str], reference: str) -> pd.Series:
    """Cut values into classes, each of which starts at its cut. The reference class becomes the first category."""
    classes = pd.cut(values, [-np.inf, *cuts, np.inf], right=False, labels=labels, ordered=False)
    others = [label for label in labels if label != reference]
    return classes.cat.reorder_categories([reference, *others])


def _pooled_weight(cycle: Cycle) -> pd.Series:
    """Give the examination weight for an analysis of all the cycles together."""
    cycles = len(_first_years())
    if cycle.year in FOUR_YEAR_CYCLES:
        return 2 * cycle.variables["WTMEC4YR"] / cycles
    return cycle.variables["WTMEC2YR"] / cycles


def _read_mortality(year: int, path: Path) -> pd.DataFrame:
    """Read a cycle's linked mortality file, and add a column for each cause of death."""
    fields = mapping()["mortality"]["fields"]
    spans = [(first - 1, last) for first, last in fields.values()]
    content = io.BytesIO(unpacked_bytes(path))
    deaths = pd.read_fwf(content, colspecs=spans, names=list(fields), na_values=["."], dtype=float).set_index("SEQN")
    deaths["eligible"] = (deaths["eligible"] == 1).astype(float)
    for name, cause in mapping()["mortality"]["causes"].items():
        # The latest cycles publish fewer causes, and the others are then unknown, not absent.
        is_known = deaths["death"].notna() & (year <= cause["last_cycle"])
        died_of_it = deaths["cause"] == cause["code"]
        deaths[name] = died_of_it.astype(float).where(is_known)
    return deaths
