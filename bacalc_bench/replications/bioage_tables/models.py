"""The adjusted Cox and linear models behind BioAge's tables, one for each measure in each stratum."""

from collections.abc import Mapping
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from bacalc_bench.outcomes.adjusted import SCORE, adjusted_cox, ratio_columns
from bacalc_bench.outcomes.associations import associate
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.outcomes.people import People, standardise_within
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

FULL_SAMPLE = "Full sample"


def mortality_table(measures: Mapping[str, Floats], people: People, strata: Mapping[str, Mask]) -> pd.DataFrame:
    """The hazard ratio for one unit of each of the `measures`, which come standardised."""
    # Sorted once here, the people need no sorting for each model.
    by_follow_up = np.argsort(people.months, kind="stable")
    rows = []
    for label, values in measures.items():
        followed = people.followed(values)
        for stratum, members in strata.items():
            in_model = followed & members
            chosen = by_follow_up[in_model[by_follow_up]]
            fit = adjusted_cox({SCORE: values[chosen]}, people.take(chosen))
            row = {
                "stratum": stratum,
                "method": label,
                "n": fit.people,
                "deaths": fit.events,
                **ratio_columns("hr_per_sd", fit.coefficients[0], fit.errors[0]),
                "weighted": people.weighted,
            }
            rows.append(row)
    return pd.DataFrame(rows)


def capped_mortality_table(measures: Mapping[str, Floats], people: People, sexes: Mapping[str, Mask]) -> pd.DataFrame:
    """Everyone's hazard ratio for each measure that is first capped, and only then standardised within sex."""
    tables = []
    for label, values in measures.items():
        rows = people.scored(values)
        capped = Limits.of(values[rows], people.age[rows]).apply(values, people.age)
        table = mortality_table({label: standardise_within(capped.values, sexes)}, people, {FULL_SAMPLE: rows})
        tables.append(table.assign(capped=np.count_nonzero(capped.changed[rows])))
    return pd.concat(tables, ignore_index=True)


def linear_table(
    measures: Mapping[str, Floats],
    variables: Mapping[str, Floats],
    people: People,
    strata: Mapping[str, Mask],
    variables_are: Literal["outcomes", "exposures"],
) -> pd.DataFrame:
    """The coefficient of each variable on each measure if they are outcomes, and otherwise the other way round."""
    rows = []
    for stratum, variable in product(strata, variables):
        chosen = np.flatnonzero(strata[stratum] & np.isfinite(variables[variable]))
        chosen_people = people.take(chosen)
        values = variables[variable][chosen]
        for label, measure in measures.items():
            try:
                if variables_are == "outcomes":
                    (estimate,) = associate(values, {variable: measure[chosen]}, chosen_people)
                else:
                    (estimate,) = associate(measure[chosen], {variable: values}, chosen_people)
            except InputError:
                # Walking was timed only from age 50, and grip only in cycles without CRP.
                continue
            del estimate["term"]
            names = {"stratum": stratum, "variable": variable, "method": label}
            rows.append({**names, **estimate, "weighted": people.weighted})
    return pd.DataFrame(rows)
