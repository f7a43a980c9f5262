"""What every comparison of several scores shares: their correlations, and tests that allow for the number of pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from bacalc_bench.outcomes.design import Design
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.libraries import IMPORT_LOCK

# A difference is called clear below this corrected p-value.
LEVEL = 0.05


def wald_p(estimates: Floats, errors: Floats, design: Design | None = None) -> Floats:
    """Two-sided p-values, with NaN where there is no positive error.

    A survey's variance rests on its few PSUs. Far out in the tail, where corrected tests are decided, the normal
    distribution would find too much, so these tests take t with the design's degrees of freedom.
    """
    statistics = np.abs(estimates) / np.where(errors > 0, errors, np.nan)
    if design is None or design.psu is None:
        return 2 * special.ndtr(-statistics)
    return 2 * special.stdtr(max(design.degrees_of_freedom, 1), -statistics)


def holm(p_values: Floats) -> Floats:
    """The p-values under Holm's correction. A missing one stays missing, and does not count as a test."""
    with IMPORT_LOCK:
        import pingouin

    _, corrected = pingouin.multicomp(p_values, method="holm")
    return corrected


def correlations_beyond(scores: Sequence[Floats], covariates: list[Floats], weights: Floats | None) -> Floats:
    """The weighted correlations of what a regression on the covariates leaves of each score.

    This is one matrix product, where pingouin would take a pass over the people for each pair, and has no weights.
    """
    count = len(scores)
    # The columns are centred and weighted in place, since np.cov would copy them twice.
    columns = np.array([*scores, *covariates])
    for column in columns:
        column -= np.average(column, weights=weights)
    if weights is not None:
        columns *= np.sqrt(weights)
    products = columns @ columns.T
    sds = np.sqrt(np.diag(products))
    sds[sds == 0] = 1
    correlation = products / np.outer(sds, sds)
    with_covariates = correlation[:count, count:]
    explained = with_covariates @ np.linalg.pinv(correlation[count:, count:]) @ with_covariates.T
    left = correlation[:count, :count] - explained
    left_sds = np.sqrt(np.diag(left))
    return np.clip(left / np.outer(left_sds, left_sds), -1, 1)
