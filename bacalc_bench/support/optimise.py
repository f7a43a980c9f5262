"""Newton's method for the concave likelihoods of the Gompertz and Cox models."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

MOST_STEPS = 40
LAST_STEP = 1e-8

# From the parameters to the log likelihood, its gradient and the information matrix.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]


@dataclass(frozen=True)
class Maximum:
    """The parameters that maximise a log likelihood, with its value and the information matrix there."""

    parameters: Floats
    value: float
    information: Floats


def maximise(objective: Objective, start: Floats, what: str, last_step: float | Floats = LAST_STEP) -> Maximum:
    """Maximise a log likelihood whose parameters belong to standardised columns. `what` names the model in errors.

    The parameters end within about `last_step` squared of the maximum, and the information within `last_step`.
    """
    # A step that goes too far may overflow. It is then halved.
    with np.errstate(all="ignore"):
        parameters = start
        value, gradient, information = objective(parameters)
        first_curvature = np.diag(information)
        share_of_step = 1.0
        for _ in range(MOST_STEPS):
            try:
                step = np.linalg.solve(information, gradient)
            except np.linalg.LinAlgError:
                break
            if (np.abs(step) < last_step).all():
                if _has_gone_flat(information, first_curvature):
                    break
                return Maximum(parameters + step, value, information)
            trial = parameters + share_of_step * step
            trial_value, trial_gradient, trial_information = objective(trial)
            is_no_worse = trial_value >= value - 1e-11 * abs(value)
            if is_no_worse and np.isfinite(trial_information).all():
                parameters = trial
                value = trial_value
                gradient = trial_gradient
                information = trial_information
                share_of_step = 1.0
            else:
                share_of_step /= 2
    raise InputError(
        f"{what} did not converge. Most often one variable separates those with the event from the others, "
        "or there are too few events for so many variables."
    )


def _has_gone_flat(information: Floats, first_curvature: Floats) -> bool:
    """Whether the likelihood has lost its curvature, which means that it rises towards an infinite coefficient."""
    curvature = 1 / np.diag(np.linalg.inv(information))
    return bool((curvature < 1e-11 * first_curvature).any())
