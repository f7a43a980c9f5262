"""The people of NHANES 1999-2002 who have methylation clocks, with their blood markers and follow-up."""

from pathlib import Path

import pandas as pd

from bacalc_bench.data.cohorts import cdc_nhanes
from bacalc_bench.data.cohorts.completeness import SAS_START, is_whole_sas7bdat
from bacalc_bench.data.cohorts.sources import Source, cached_table
from bacalc_bench.data.io.typed_formats import read_statistical

YEARS = (1999, 2001)
WEIGHT = "WTDN4YR"
METHYLATION = Source(
    "cdc/dnam/dnmepi.sas7bdat",
    "https://wwwn.cdc.gov/nchs/data/nhanes/dnam/dnmepi.sas7bdat",
    starts_with=SAS_START,
    is_whole=is_whole_sas7bdat,
)
# Bortz's clock needs cystatin C, which was measured in stored sera.
CYSTATIN = cdc_nhanes.survey_source(1999, "SSCARD_A")
# Each of these has the name of a well-known clock of blood chemistry.
NAMESAKES = {
    "PhenoAge": (
        "PhenoAge is Levine's methylation clock, DNAm PhenoAge. "
        "Her clock of blood markers is called Levine PhenoAge here."
    ),
    "LinAge": "LinAge is Lin's methylation clock, and not the clinical clock of that name.",
}


def sources() -> list[Source]:
    """List the public files that the cohort is built from."""
    return [METHYLATION, CYSTATIN, *cdc_nhanes.cycle_sources(YEARS)]


def load() -> pd.DataFrame:
    """Load those who have clocks. The file's other people have a weight of 0, and so no part in the design."""
    return cached_table("nhanes-dnam", sources(), [Path(__file__), *cdc_nhanes.RECIPE], build=_build)


def cautions(years: set[int], columns: set[str], weights: str | None) -> list[str]:
    """Say which of the columns that a report uses could be taken for other clocks."""
    return [sentence for name, sentence in NAMESAKES.items() if name in columns]


def _build(paths: list[Path]) -> pd.DataFrame:
    methylation_file, cystatin_file, *survey_files = paths
    clocks = read_statistical(methylation_file, ".sas7bdat").set_index("SEQN")
    cystatin = read_statistical(cystatin_file, ".xpt").set_index("SEQN")["SSCYST"].rename("cystatin_c")
    subsample = cdc_nhanes.with_ids(clocks[clocks[WEIGHT] > 0].join(cystatin))
    # The examination's weights do not hold for this subsample.
    people = cdc_nhanes.build(survey_files, YEARS, calibrated=True).drop(columns=cdc_nhanes.WEIGHTS)
    return people.merge(subsample, on="SEQN", validate="one_to_one")
