"""The model of a synthetic cohort: its scenario, and how ages, markers and deaths are drawn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.io.limits import check_shape
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError


class MarkerModel(NamedTuple):
    """A marker as a straight line in true age, with its slope per year, plus normal noise."""

    at_50: float
    slope: float
    noise_sd: float
    decimals: int


# The scales are those of adult blood tests.
MARKERS = {
    "sbp": MarkerModel(at_50=124.0, slope=0.50, noise_sd=13.0, decimals=1),
    "bun": MarkerModel(at_50=15.0, slope=0.11, noise_sd=3.0, decimals=1),
    "hba1c": MarkerModel(at_50=5.6, slope=0.014, noise_sd=0.42, decimals=2),
    "albumin": MarkerModel(at_50=4.25, slope=-0.007, noise_sd=0.26, decimals=2),
    "creatinine": MarkerModel(at_50=0.9, slope=0.004, noise_sd=0.15, decimals=3),
    "glucose": MarkerModel(at_50=97.0, slope=0.36, noise_sd=12.0, decimals=1),
    "rdw": MarkerModel(at_50=13.1, slope=0.018, noise_sd=0.7, decimals=2),
    "mcv": MarkerModel(at_50=89.5, slope=0.10, noise_sd=4.2, decimals=1),
    "lymph": MarkerModel(at_50=31.0, slope=-0.14, noise_sd=5.8, decimals=1),
    "alp": MarkerModel(at_50=74.0, slope=0.32, noise_sd=14.0, decimals=1),
    "totchol": MarkerModel(at_50=196.0, slope=0.70, noise_sd=32.0, decimals=1),
    "wbc": MarkerModel(at_50=7.1, slope=0.026, noise_sd=1.25, decimals=2),
}
FURTHER_MARKER = MarkerModel(at_50=100.0, slope=0.30, noise_sd=12.0, decimals=2)
YOUNGEST = 20
OLDEST = 85
# The parameters of the beta distribution that spreads the ages between those two.
AGE_SHAPES = {"uniform": (1, 1), "bell": (5, 5), "skewed": (1.2, 3.5)}
MECHANISMS = ("random", "age", "value")
# Gompertz mortality per year at a true age of 50, and its growth per year of true age.
HAZARD_AT_50 = 0.004
HAZARD_GROWTH = 0.09
# The lowest and highest value of each number in a Scenario.
LIMITS = {
    "people": (50, np.inf),
    "markers": (1, 1000),
    "aging_sd": (0.1, 20),
    "correlation": (0, 0.99),
    "curvature": (0, 5),
    "missing": (0, 0.5),
    "mortality": (0, 100),
    "follow_up_years": (0.1, 100),
    "visits": (1, 100),
    "visit_years": (0.01, 20),
    "rate_sd": (0, 2),
    "clock_noise": (0, 20),
    "arms": (1, 10),
    "effect": (-20, 20),
    "dropout": (0, 0.9),
    "enrol_oldest": (0.01, 1),
}
# These mean nothing to people who are seen once.
NEED_VISITS = ("visit_years", "rate_sd", "clock_noise", "arms", "effect", "dropout", "enrol_oldest")
# The oldest who enter must not reach an age that nobody has.
LONGEST_SCHEDULE = 40


@dataclass(frozen=True)
class Scenario:
    """How a synthetic cohort is drawn.

    With the defaults, every assumption of Klemera and Doubal's method (KDM) holds: each marker is a straight line
    in true biological age, plus noise of its own.

    Parameters
    ----------
    people : int, default 2000
        The number of people, at least 50.
    markers : int, default 12
        The number of markers, from 1 to 1000. The first 12 have the names and scales of clinical measurements, and
        further ones are called ``marker_13`` and so on.
    ages : {"uniform", "bell", "skewed"}, default "uniform"
        How chronological ages are spread between 20 and 85 years. With "skewed", most people are young.
    aging_sd : float, default 7.0
        The standard deviation of true biological age around chronological age, from 0.1 to 20 years.
    correlation : float, default 0.0
        The correlation between any two markers' noise, from 0 to 0.99, with both turned to rise with age.
    curvature : float, default 0.0
        How much every second marker bends, starting with the first, from 0 to 5. At 1, such a marker is level at a
        true age of 30, and changes twice as fast at 70 as at 50.
    missing : float, default 0.0
        The expected share of each marker's values that are missing, from 0 to 0.5.
    mechanism : {"random", "age", "value"}, default "random"
        Whether values go missing completely at random, more often in older people, or more often the higher the
        value itself is.
    mortality : float, default 1.0
        A factor on everyone's hazard of death, from 0 to 100. At 1, the hazard is 0.004 a year at a true age of 50.
    follow_up_years : float, default 15.0
        The longest follow-up, from 0.1 to 100 years. Each survivor is censored between half of it and all of it,
        but not before their last visit.
    visits : int, default 1
        The number of scheduled visits, from 1 to 100. The parameters below need at least 2. Every visit has noise
        of its own.
    visit_years : float, default 1.0
        The years from one visit to the next, from 0.01 to 20. The last visit is at most 40 years after the first.
    rate_sd : float, default 0.3
        The standard deviation of people's true rates of ageing, whose mean is 1 year per year, from 0 to 2.
    clock_noise : float, default 3.0
        The standard deviation of the noise in the column ``clock``, from 0 to 20 years.
    arms : int, default 1
        The number of a trial's arms, of equal size and assigned at random, up to 10. The first is "control".
    effect : float, default 0.0
        The years that every other arm adds to true age at each visit after the first, from -20 to 20.
    dropout : float, default 0.0
        The chance of leaving for good before each later visit, from 0 to 0.9, whatever one's arm or health.
    enrol_oldest : float, default 1.0
        Enrol only this share of those who are screened, from 0.01 to 1: the people whose ``clock`` most exceeds
        their age at the first visit. Their later values regress to the mean.

    Attributes
    ----------
    panel : list of str
        The names of the markers.

    Raises
    ------
    InputError
        If a value is outside its range or is not one of the choices, or if the cohort would be too large.

    See Also
    --------
    simulate_cohort : Draw a cohort from a scenario.

    Examples
    --------
    >>> from bacalc_bench import Scenario
    >>> scenario = Scenario(people=500, markers=3, missing=0.1, mechanism="age")
    >>> scenario.panel
    ['sbp', 'bun', 'hba1c']
    """

    people: int = 2000
    markers: int = 12
    ages: str = "uniform"
    aging_sd: float = 7.0
    correlation: float = 0.0
    curvature: float = 0.0
    missing: float = 0.0
    mechanism: str = "random"
    mortality: float = 1.0
    follow_up_years: float = 15.0
    visits: int = 1
    visit_years: float = 1.0
    rate_sd: float = 0.3
    clock_noise: float = 3.0
    arms: int = 1
    effect: float = 0.0
    dropout: float = 0.0
    enrol_oldest: float = 1.0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low:g} to {high:g}, not {value}.")
        _check_choice("ages", self.ages, tuple(AGE_SHAPES))
        _check_choice("mechanism", self.mechanism, MECHANISMS)
        check_shape("The simulated cohort", self.people * self.visits, self.markers)
        self._check_visits()

    def _check_visits(self) -> None:
        for name in NEED_VISITS:
            if self.visits == 1 and getattr(self, name) != getattr(Scenario, name):
                raise InputError(f"{name} needs people who come again. Set visits to 2 or more.")
        if self.effect and self.arms == 1:
            raise InputError("An effect needs a trial. Set arms to 2 or more.")
        years = (self.visits - 1) * self.visit_years
        if years > LONGEST_SCHEDULE:
            raise InputError(f"The visits would span {years:g} years, and may span {LONGEST_SCHEDULE}.")

    @property
    def panel(self) -> list[str]:
        """The names of the markers that follow Klemera and Doubal's model.

        Returns
        -------
        list of str
            One name for each of the scenario's markers, in the order of the cohort's columns. The column ``crp``,
            which every cohort has too, is not among them.

        Examples
        --------
        >>> from bacalc_bench import Scenario
        >>> Scenario(markers=14).panel[-3:]
        ['wbc', 'marker_13', 'marker_14']
        """
        named = list(MARKERS)[: self.markers]
        further = [f"marker_{number}" for number in range(len(MARKERS) + 1, self.markers + 1)]
        return named + further


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not '{value}'.")


def draw_ages(people: int, scenario: Scenario, random: np.random.Generator) -> Floats:
    alpha, beta = AGE_SHAPES[scenario.ages]
    share_of_range = random.beta(alpha, beta, people)
    return np.round(YOUNGEST + (OLDEST - YOUNGEST) * share_of_range, 1)


def draw_markers(
    age: Floats, years_past_50: Floats, scenario: Scenario, random: np.random.Generator
) -> dict[str, Floats]:
    """Draw each marker of the panel from true age, with the scenario's correlation, curvature and gaps."""
    shared_noise = np.sqrt(scenario.correlation) * random.standard_normal(len(age))
    bent_years = years_past_50 + scenario.curvature * years_past_50**2 / 40
    markers = {}
    for position, name in enumerate(scenario.panel):
        model = MARKERS.get(name, FURTHER_MARKER)
        own_noise = np.sqrt(1 - scenario.correlation) * random.standard_normal(len(age))
        # With the sign, the shared noise makes a person look older, or younger, on every marker at once.
        noise = np.sign(model.slope) * shared_noise + own_noise
        years = bent_years if position % 2 == 0 else years_past_50
        values = np.round(model.at_50 + model.slope * years + model.noise_sd * noise, model.decimals)
        # A value far below the usual ones would be refused, as likely to be in another unit.
        values = np.maximum(values, round(model.at_50 / 10, model.decimals))
        markers[name] = _held_possible(name, _with_gaps(values, age, scenario, random))
    return markers


def _held_possible(name: str, values: Floats) -> Floats:
    """Hold a catalogued marker within what a living person can have, which normal noise now and then leaves."""
    if name not in catalogue():
        return values
    lowest, highest = catalogue()[name].plausible
    return np.clip(values, lowest, highest)


def draw_crp(age: Floats, years_past_50: Floats, scenario: Scenario, random: np.random.Generator) -> Floats:
    """Draw C-reactive protein, which Levine's PhenoAge needs. It is log-normal, and never rounded to 0."""
    log_crp = -1.7 + 0.012 * years_past_50 + 0.9 * random.standard_normal(len(years_past_50))
    crp = np.round(np.exp(log_crp) + 0.001, 3)
    return _held_possible("crp", _with_gaps(crp, age, scenario, random))


def hazard_at(years_past_50: Floats, scenario: Scenario) -> Floats:
    """The yearly hazard of death at a true age."""
    hazard = scenario.mortality * HAZARD_AT_50 * np.exp(HAZARD_GROWTH * years_past_50)
    # A mortality of 0 must not divide by zero.
    return np.maximum(hazard, 1e-300)


def draw_follow_up(years_past_50: Floats, scenario: Scenario, random: np.random.Generator) -> tuple[Floats, Mask]:
    """Draw Gompertz lifetimes and censor them. Returns the months of follow-up, and who died."""
    hazard = hazard_at(years_past_50, scenario)
    cumulative_hazard_at_death = random.exponential(size=scenario.people)
    years_to_death = np.log1p(HAZARD_GROWTH * cumulative_hazard_at_death / hazard) / HAZARD_GROWTH
    years_to_censoring = scenario.follow_up_years * random.uniform(0.5, 1, scenario.people)
    months = np.ceil(12 * np.minimum(years_to_death, years_to_censoring))
    return months, years_to_death <= years_to_censoring


def _with_gaps(values: Floats, age: Floats, scenario: Scenario, random: np.random.Generator) -> Floats:
    """Blank values at random, more often with age, or more often the higher the value itself is."""
    if scenario.mechanism == "age":
        relative_risk = _rising_with(age)
    elif scenario.mechanism == "value":
        relative_risk = _rising_with(values)
    else:
        relative_risk = np.ones(len(values))
    is_missing = random.random(len(values)) < scenario.missing * relative_risk
    return np.where(is_missing, np.nan, values)


def _rising_with(values: Floats) -> Floats:
    """Give relative risks that rise evenly from 0 to 2 with the values' ranks, and so average 1."""
    ranks = np.argsort(np.argsort(values, kind="stable"))
    return 2 * (ranks + 0.5) / len(values)
