"""Adjusted linear associations, as the rows of a table."""

from collections.abc import Mapping

import numpy as np

from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.regression import regress
from bacalc_bench.support.arrays import Floats


def associate(response: Floats, exposures: Mapping[str, Floats], people: People) -> list[dict[str, object]]:
    """Regress `response` on the exposures and the people's covariates, and give a row for each exposure.

    Only people with every value enter, and an exposure that is the same for all of them is left out.
    """
    rows = np.flatnonzero(people.known(response, *exposures.values()))
    varying_exposures = {}
    for name, values in exposures.items():
        known_values = values[rows]
        if len(rows) > 0 and np.ptp(known_values) > 0:
            varying_exposures[name] = known_values
    fit = regress(response[rows], varying_exposures, people.take(rows))
    return [{"term": name, "n": len(rows), **fit.estimate(name).columns("coefficient")} for name in varying_exposures]
