"""How much each part of each curve is penalised, as the training rows themselves tell it.

A penalty is a prior belief that some coefficients are normal with mean 0 and a certain variance. Each marker has one
variance for its line, one for its bends, and one each for their change with sex and with age. They are moved towards
the maximum of the marginal likelihood by the Fellner-Schall update (Wood and Fasiolo 2017). One marker's few
coefficients say little about their variance, so it is drawn towards a scale that all markers share for that part.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bacalc_bench.methods.gam_age.terms import PART_OF_TERM, Part, by_marker
from bacalc_bench.support.arrays import Floats

# The shared scale counts for as much as this many well-measured coefficients of the marker's own.
SHARED_WEIGHT = 4.0
FIRST_VARIANCE = 0.05**2
# Each shared SD has an exponential prior with this mean, in log hazard for an SD of the marker. It matters only with
# few deaths, where the marginal likelihood is nearly flat.
USUAL_SDS = np.array([0.2, 0.1, 0.03, 0.03])
# A part that the data do not support keeps this variance, which is as good as none.
LEAST_VARIANCE = 1e-8
# The prior SDs of age, of sex and of their product, in log hazard a decade. The first two only keep the coefficients
# finite. The third keeps a small group of one sex from getting a rate of ageing of its own.
FIRST_SDS = np.array([10.0, 10.0, 0.1])
# For each of a marker's terms, a 1 in the column of its part.
MEMBERSHIP = np.eye(len(Part))[PART_OF_TERM]


@dataclass(frozen=True)
class Smoothness:
    """`variances` has a row for each marker and a column for each `Part`, and `shared` one number for each part."""

    variances: Floats
    shared: Floats

    @classmethod
    def first_guess(cls, markers: int) -> "Smoothness":
        shared = np.full(len(Part), FIRST_VARIANCE)
        return cls(np.tile(shared, (markers, 1)), shared)

    @cached_property
    def penalties(self) -> Floats:
        """What each squared coefficient costs, in twice the log likelihood."""
        return 1 / np.concatenate([FIRST_SDS**2, self.variances[:, PART_OF_TERM].ravel()])

    def degrees_of_freedom(self, posterior_variances: Floats) -> Floats:
        """For each marker and part, how many of its coefficients the data determine, and not the penalty."""
        return np.maximum(by_marker(1 - self.penalties * posterior_variances), 0) @ MEMBERSHIP

    def updated(self, coefficients: Floats, posterior_variances: Floats) -> "Smoothness":
        """One step, from the coefficients and their variances under the present penalties."""
        squares = by_marker(coefficients) ** 2 @ MEMBERSHIP
        freedom = self.degrees_of_freedom(posterior_variances)
        restraint = np.sqrt(self.shared) / USUAL_SDS
        growth = (squares / self.variances).sum(axis=0) / (freedom.sum(axis=0) + restraint)
        shared = np.maximum(self.shared * growth, LEAST_VARIANCE)
        return Smoothness((squares + SHARED_WEIGHT * shared) / (freedom + SHARED_WEIGHT), shared)
