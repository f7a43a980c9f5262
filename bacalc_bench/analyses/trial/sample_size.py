"""How many people a further trial like this one needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from bacalc_bench.analyses.differences import YEARS
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

USUAL_YEARS = (0.5, 1.0, 2.0, 3.0, 5.0)
USUAL_SDS = (0.1, 0.2, 0.3, 0.5)
USUAL_POWERS = (0.8, 0.9)
FEWEST_PER_ARM = 2
MOST_PER_ARM = 10_000_000
# From this noncentrality on, the power is 1 to all its digits.
CERTAIN = 1000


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


def people_per_arm(effects_in_sd: Floats, powers: Floats) -> Floats:
    """For a two-sided t test of two equal arms, as R's power.t.test gives it. NaN stands for over ten million.

    All are found at once, by halving. pingouin's power_ttest takes 2 ms for each, which was most of a trial's time,
    and gives nothing for effects above about 6 SDs.
    """
    too_few = np.full(len(powers), FEWEST_PER_ARM - 1.0)
    enough = np.full(len(powers), MOST_PER_ARM + 1.0)
    while (enough - too_few > 1).any():
        middle = np.ceil((too_few + enough) / 2)
        suffices = _power(middle, effects_in_sd) >= powers
        enough = np.where(suffices, middle, enough)
        too_few = np.where(suffices, too_few, middle)
    return np.where(enough > MOST_PER_ARM, np.nan, enough)


def _power(per_arm: Floats, effects_in_sd: Floats) -> Floats:
    """The square of t has a noncentral F distribution."""
    degrees = 2 * per_arm - 2
    critical = special.stdtrit(degrees, 1 - LEVEL / 2) ** 2
    noncentrality = np.minimum(effects_in_sd**2 * per_arm / 2, CERTAIN)
    return 1 - special.ncfdtr(1, degrees, noncentrality, critical)


def sample_sizes(effects: pd.DataFrame, enrolled: int, targets: Targets) -> pd.DataFrame:
    """A row for each method, visit, effect and power, from the residual SDs in the table of `effects`."""
    rows = []
    for model in effects.drop_duplicates(["method", "visit"]).to_dict("records"):
        about = {column: model[column] for column in ("method", "visit", "unit", "n", "residual_sd")}
        for effect, power in product(targets.effects_for(model["unit"], model["sd_of_score"]), targets.powers):
            rows.append({**about, "effect": effect, "effect_in_sd": effect / model["sd_of_score"], "power": power})
    table = pd.DataFrame(rows)
    table["n_per_arm"] = people_per_arm((table["effect"] / table["residual_sd"]).to_numpy(), table["power"].to_numpy())
    table["enrol_per_arm"] = np.ceil(table["n_per_arm"] * enrolled / table["n"])
    return table.drop(columns="n")
