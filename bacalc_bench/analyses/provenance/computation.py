"""The data's hashes, and what each method was given."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io.readers import shown_name
from bacalc_bench.report.names import (
    display_names,
)
from bacalc_bench.report.provenance import Record
from bacalc_bench.scoring.scores import Score, Scores


@dataclass(frozen=True)
class ProvenanceResult:
    """`methods` says how each method ran. `record` has the versions, the seed, the data's sources and BioAge's."""

    methods: pd.DataFrame
    record: Record
    display_names: list[str]


def trace(cohort: Cohort, scores: Scores, seed: int) -> ProvenanceResult:
    sources = _sources(cohort.everyone)
    if cohort.training is not None:
        sources |= _sources(cohort.training)
    origins = {name: asdict(score.origin) for name, score in scores.items() if score.origin}
    # Methods that share a matrix share the array itself, so each is hashed once.
    sharing = {id(score.sample.x): score.sample for score in scores.values()}
    rows = [_how_it_ran(score, sharing[id(score.sample.x)].hash) for score in scores.values()]
    return ProvenanceResult(
        pd.DataFrame(rows), Record(seed=seed, data=sources, bioage=origins), display_names(scores, scores)
    )


def _sources(people: Dataset) -> dict[str, str]:
    provenance = people.provenance
    sources = {provenance.cohort: provenance.credit} if provenance.cohort else {}
    files = [*provenance.files, *provenance.joined]
    return sources | {shown_name(path, files): f"SHA-256 {_file_hash(path)}" for path in files}


def _file_hash(path: Path) -> str:
    if not path.is_file():
        return "unknown: the data came through a pipe"
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _how_it_ran(score: Score, matrix_hash: str) -> dict[str, object]:
    model = score.model
    if score.origin:
        runs_in = f"BioAge in R, {score.origin.source}"
    elif score.is_column:
        runs_in = "a ready-made column"
    elif isinstance(score.setup.entry.implementation, str):
        runs_in = "Python"
    else:
        runs_in = "your code"
    return {
        "method": score.name,
        "runs_in": runs_in,
        "imputation": model.impute,
        "weighted_fit": model.uses_weights and score.training.weights is not None,
        "conventions": ", ".join(f"{option}={getattr(model, option)}" for option in model.choices),
        "matrix_sha256": matrix_hash,
    }
