"""The agreement of every pair of methods, and the choice of the pairs that figures show."""

from dataclasses import dataclass

import pandas as pd

from bacalc_bench.agreement.statistics import Interval
from bacalc_bench.agreement.tables import calibration, pairwise
from bacalc_bench.analyses.fidelity.computation import FidelityResult
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.outcomes.people import subgroups_of
from bacalc_bench.report.identical import shared_rows
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.progress import announce

MOST_DRAWN_PAIRS = 8


@dataclass(frozen=True)
class AgreementResult:
    """`table` has every pair on each scale, and `by_subgroup` their mean differences by sex and age.

    `drawn` are the pairs that figures show, and `references` the name of each variant's reference.
    """

    table: pd.DataFrame
    by_subgroup: pd.DataFrame
    drawn: list[tuple[str, str]]
    references: dict[str, str]
    scores: Scores

    def has_pair(self, first: str, second: str) -> bool:
        return len(_rows_of_pair(self.table, first, second)) > 0

    def pair(self, first: str, second: str, scale: str = "age") -> pd.Series:
        """A pair's row, turned so that its bias and limits are of `first` minus `second`."""
        rows = _rows_of_pair(self.table, first, second)
        row = rows[rows["scale"] == scale].iloc[0].copy()
        if row["first"] != first:
            row[["bias", "lower_limit", "upper_limit"]] = [-row["bias"], -row["upper_limit"], -row["lower_limit"]]
        return row

    def subgroup_bias(self, first: str, second: str) -> dict[str, Interval]:
        """Each subgroup's mean of `first` minus `second`."""
        biases = {}
        for row in _rows_of_pair(self.by_subgroup, first, second).itertuples():
            if row.first == first:
                biases[row.subgroup] = Interval(row.bias, row.bias_low, row.bias_high)
            else:
                biases[row.subgroup] = Interval(-row.bias, -row.bias_high, -row.bias_low)
        return biases


def _rows_of_pair(table: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    if table.empty:
        return table
    return table[table["first"].isin([first, second]) & table["second"].isin([first, second])]


def compare_methods(cohort: Cohort, scores: Scores, fidelity: FidelityResult) -> AgreementResult:
    announce("Comparing the methods")
    ages = {name: score.values for name, score in scores.in_years.items()}
    accelerations = {name: score.measure for name, score in scores.in_years.items()}
    # Ready-made rates and scores share no scale, so their differences would mean nothing.
    others = {name: score.values for name, score in scores.items() if not (score.in_years or score.is_column)}
    table = pd.DataFrame(pairwise(ages, "age") + pairwise(accelerations, "acceleration") + pairwise(others, "score"))
    by_subgroup = pd.DataFrame(calibration(ages, subgroups_of(cohort)))
    compared = [pair for pair in _worth_drawing(scores, fidelity) if len(_rows_of_pair(table, *pair))]
    return AgreementResult(table, by_subgroup, compared[:MOST_DRAWN_PAIRS], fidelity.references, scores)


def _worth_drawing(scores: Scores, fidelity: FidelityResult) -> list[tuple[str, str]]:
    """Each variant with its reference, and every other method with the best known one."""
    names = list(scores.in_years)
    if len(names) < 2:
        return []
    references = fidelity.references
    from_bioage = [name for name in names if scores[name].origin]
    not_variants = [name for name in names if name not in references]
    by_preference = ["r:kdm", *from_bioage, "kdm", *not_variants, *names]
    best_known = next(name for name in by_preference if name in names)
    # One picture of exact agreement is enough.
    exact = [one.variant.name for one in fidelity.comparisons if one.matches]
    left_out = [best_known, *exact[1:]]
    repeats = [other.name for row in shared_rows(scores, names) for other in row.others]
    left_out += [name for name in repeats if name not in exact]
    pairs = [(name, references.get(name, best_known)) for name in names if name not in left_out]
    if "pca-dubina" in names and "kdm-bacalc" in names:
        # The pair of the BACalc paper's Figure 3.
        pairs.append(("pca-dubina", "kdm-bacalc"))
    return list(dict.fromkeys(pairs))
