"""Whether a published clock is being scored on the people whom it was fitted on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import simplify
from bacalc_bench.data.catalogue.uk_biobank import ID_HEADERS, is_biobank_table
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.clock import Population
from bacalc_bench.methods.published.method import PublishedClock
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.words import listed

# The continuous NHANES numbers its people in one series. These are the first numbers of 1999-2000 and of each later
# cycle, and then the first after 2017-2018.
FIRST_SEQN = (1, 9966, 21005, 31127, 41475, 51624, 62161, 73557, 83732, 93703, 102957)
FIRST_CYCLE = 1999
# BioAge files the whole of NHANES III (1988-1994) under this year.
NHANES_III = 1991
BIOAGE_ID = r"(1991|1999|200[13579]|201[1357])_[\de+]+"
NHANES_III_AGE = "hsageir"


@dataclass(frozen=True, eq=False)
class InSample:
    """`rows` are the scored people from the studies, years and ages that a clock was fitted on.

    Where its authors took only a few people of some years, those years are not among the `rows`, but `sentence` gives
    their number. `rows` may therefore be all False.
    """

    rows: Mask
    sentence: str

    @property
    def people(self) -> int:
        return int(np.count_nonzero(self.rows))


def in_sample(model: Method, people: Dataset, age: Floats, counted: Mask) -> InSample | None:
    """Find, among the `counted` rows, those that a published clock was fitted on. None if none can have been.

    No paper lists its people, so this goes by their study, which their IDs and headers show, and by year and age.
    """
    if not isinstance(model, PublishedClock) or not model.clock.fitted_on:
        return None
    populations = model.clock.fitted_on
    cycle = _nhanes_cycle(people)
    rows = np.zeros(len(people), bool)
    perhaps = 0
    for population in populations:
        members = counted & _members(population, people, cycle, age)
        if population.only is None:
            rows |= members
        else:
            perhaps += min(population.only, int(np.count_nonzero(members)))
    surely = int(np.count_nonzero(rows))
    if not surely and not perhaps:
        return None

    name = model.display_name
    fitted_on = f"{name} was fitted on {listed(_in_words(population) for population in populations)}."
    total = np.count_nonzero(counted)
    if not surely:
        return InSample(rows, f"{fitted_on} Up to {perhaps:,} of the {total:,} people here may be among those.")
    who = f"All {total:,}" if surely == total else f"{surely:,} of the {total:,}"
    verb = "come" if people.provenance.cohort else "seem, by their IDs or headers, to come"
    consequence = "so it is judged in sample, and may predict less well in other people"
    return InSample(rows, f"{fitted_on} {who} people here {verb} from there, {consequence}.")


def _members(population: Population, people: Dataset, cycle: Floats, age: Floats) -> Mask:
    if population.study == "UK Biobank":
        has_eid = any(simplify(header) in ID_HEADERS for header in people.headers)
        rows = np.full(len(people), has_eid or is_biobank_table(people.headers))
    elif population.study == "NHANES III":
        rows = cycle == NHANES_III
    else:
        first, last = population.years or (FIRST_CYCLE, np.inf)
        rows = (cycle >= first) & (cycle <= last)
    if population.ages:
        youngest, oldest = population.ages
        rows &= (age >= youngest) & (np.floor(age) <= oldest)
    return rows


def _nhanes_cycle(people: Dataset) -> Floats:
    """The first year of each row's cycle of NHANES, or NaN, from the CDC's SEQN or from BioAge's `1999_SEQN`."""
    header_of = {simplify(header): header for header in people.headers}
    if NHANES_III_AGE in header_of:
        return np.full(len(people), float(NHANES_III))
    if "sampleid" in header_of and "seqn" not in header_of:
        ids = people.variable(header_of["sampleid"]).cells.astype("string[pyarrow]")
        # Other studies may start their IDs with a year too, but hardly ever with the first years of cycles alone.
        if len(ids) and ids.str.fullmatch(BIOAGE_ID).fillna(False).all():
            return ids.str[:4].astype(float).to_numpy()
    if "seqn" in header_of:
        numbers = pd.to_numeric(people.variable(header_of["seqn"]).cells, errors="coerce")
        seqn = numbers.to_numpy(float, na_value=np.nan)
        cycles_before = np.searchsorted(FIRST_SEQN, seqn, side="right") - 1
        return np.where(seqn >= FIRST_SEQN[0], FIRST_CYCLE + 2 * cycles_before, np.nan)
    return np.full(len(people), np.nan)


def _in_words(population: Population) -> str:
    words: str = population.study
    if population.years:
        words += " {:.0f}-{:.0f}".format(*population.years)
    if population.only is not None:
        words = f"{population.only:,} people of {words}"
    if population.ages:
        words += " (ages {:g}-{:g})".format(*population.ages)
    return words
