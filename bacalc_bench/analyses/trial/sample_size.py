"""How many people a further trial like this one needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.analyses.differences import LEVEL, YEARS
from bacalc_bench.support.errors import InputError

USUAL_YEARS = (0.5, 1.0, 2.0, 3.0, 5.0)
USUAL_SDS = (0.1, 0.2, 0.3, 0.5)
USUAL_POWERS = (0.8, 0.9)
FEWEST_PER_ARM = 2


@dataclass(frozen=True)
class Targets:
    """The effects to detect, in each score's own unit, or none for the usual ones; and the powers to detect them."""

    effects: list[float]
    powers: list[float]

    @classmethod
    def read(cls, effects: float | Sequence[float], power: float | Sequence[float]) -> "Targets":
        """From the options, each a number or a list. An effect's sign does not matter to a two-sided test."""
        sizes = [abs(effect) for effect in _numbers("effects", effects)]
        if 0 in sizes:
            raise InputError("[analysis.trial] has an effect of 0 in 'effects', which no trial can detect.")
        powers = _numbers("power", power)
        if not powers or not all(0.5 <= share < 1 for share in powers):
            raise InputError(
                f"[analysis.trial] has the power {power!r}. Give a share from 0.5 to below 1, such as 0.8."
            )
        return cls(sizes, powers)

    def effects_for(self, unit: str, sd_of_score: float) -> list[float]:
        if self.effects:
            return self.effects
        return list(USUAL_YEARS) if unit == YEARS else [share * sd_of_score for share in USUAL_SDS]


def _numbers(option: str, given: float | Sequence[float]) -> list[float]:
    values = given if isinstance(given, Sequence) else [given]
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
        raise InputError(f"[analysis.trial] takes a number or a list of numbers as '{option}', not {given!r}.")
    return [float(value) for value in values]


def people_per_arm(effect_in_sd: float, power: float) -> float:
    """For a two-sided t test of two equal arms, as R's power.t.test gives it. NaN stands for over ten million."""
    import pingouin

    exact = pingouin.power_ttest(d=effect_in_sd, power=power, alpha=LEVEL)
    if np.isnan(exact):
        # pingouin gives up beyond both ends of its search.
        return FEWEST_PER_ARM if effect_in_sd > 1 else np.nan
    return math.ceil(exact)


def sample_sizes(effects: pd.DataFrame, enrolled: int, targets: Targets) -> pd.DataFrame:
    """A row for each method, visit, effect and power, from the residual SDs in the table of `effects`."""
    rows = []
    for model in effects.drop_duplicates(["method", "visit"]).to_dict("records"):
        for effect in targets.effects_for(model["unit"], model["sd_of_score"]):
            for power in targets.powers:
                needed = people_per_arm(effect / model["residual_sd"], power)
                rows.append(
                    {
                        "method": model["method"],
                        "visit": model["visit"],
                        "unit": model["unit"],
                        "residual_sd": model["residual_sd"],
                        "effect": effect,
                        "effect_in_sd": effect / model["sd_of_score"],
                        "power": power,
                        "n_per_arm": needed,
                        "enrol_per_arm": np.ceil(needed * enrolled / model["n"]),
                    }
                )
    return pd.DataFrame(rows)
