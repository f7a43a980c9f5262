"""What the outcome models know of each person, besides the scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.event_names import DEATH
from bacalc_bench.data.follow_up import FollowUp
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.outcomes.terms import MOST_CLASSES, indicators, terms
from bacalc_bench.support.arrays import Floats, Integers, Mask, dependent_columns, has_two_values, straight_line
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed

SEX_LABELS = {"male": "men", "female": "women"}


@dataclass(frozen=True)
class People:
    """`covariates` are the columns that adjusted models add, and `adjustment` names them in words.

    `subgroups` are masks by name. Only the `eligible`, if given, enter any model. `competing` has each competing
    event's 1 or 0 by its name; in `event`, those people are censored, which makes hazards cause-specific.
    """

    age: Floats
    covariates: dict[str, Floats]
    months: Floats
    event: Floats
    design: Design | None = None
    subgroups: dict[str, Mask] = field(default_factory=dict)
    eligible: Mask | None = None
    adjustment: str = "the covariates"
    event_name: str = DEATH
    competing: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, cohort: Cohort, subgroups: bool = False) -> "People":
        """A cohort's people, with age, sex and its further covariates as the columns of a regression."""
        covariates = {"age": cohort.age}
        adjusted_for = ["age"]
        if cohort.sex and len(cohort.sex.labels) > 1:
            covariates |= indicators(str(cohort.roles.sex), cohort.sex.labels, cohort.sex.codes)
            adjusted_for.append("sex")
        for variable in cohort.adjust:
            covariates |= terms(variable)
            adjusted_for.append(variable.header)
        unknown = np.full(len(cohort), np.nan)
        follow_up = cohort.follow_up or FollowUp(months=unknown, event=unknown)
        return cls(
            age=cohort.age,
            covariates=covariates,
            months=follow_up.months,
            event=follow_up.event,
            design=Design.of(cohort.survey).take(cohort.included) if cohort.survey else None,
            subgroups=subgroups_of(cohort) if subgroups else {},
            eligible=cohort.eligible,
            adjustment=listed(adjusted_for),
            event_name=follow_up.name,
            competing=follow_up.competing,
        )

    @property
    def weights(self) -> Floats | None:
        return None if self.design is None else self.design.weights

    @property
    def weighted(self) -> bool:
        return self.design is not None

    @cached_property
    def risk_sets(self) -> RiskSets:
        """Shared by every model of these people, who must all have follow-up."""
        return RiskSets(self.months, self.event, self.weights)

    def take(self, rows: Mask | Integers) -> "People":
        if rows.dtype == bool and rows.all():
            return self
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        return People(
            age=self.age[positions],
            covariates={name: values[positions] for name, values in self.covariates.items()},
            months=self.months[positions],
            event=self.event[positions],
            design=None if self.design is None else self.design.take(positions),
            subgroups={name: members[positions] for name, members in self.subgroups.items()},
            eligible=None if self.eligible is None else self.eligible[positions],
            adjustment=self.adjustment,
            event_name=self.event_name,
            competing={name: happened[positions] for name, happened in self.competing.items()},
        )

    @property
    def any_competing(self) -> Floats:
        """1 for those whose follow-up a competing event ended, and 0 for all others."""
        return sum(self.competing.values(), start=np.zeros(len(self.age)))

    def for_each_event(self) -> list["People"]:
        """These people, and then the same with each competing event in turn as the event of interest."""
        events = {self.event_name: self.event, **self.competing}
        views = []
        for name, happened in events.items():
            others = {other: values for other, values in events.items() if other != name}
            views.append(replace(self, event=happened, event_name=name, competing=others))
        return views

    def known(self, *others: Floats) -> Mask:
        """The eligible with a positive weight and a finite value of every covariate and of `others`."""
        known = np.ones(len(self.age), bool) if self.design is None else self.design.weights > 0
        if self.eligible is not None:
            known &= self.eligible
        for values in (*self.covariates.values(), *others):
            known &= np.isfinite(values)
        return known

    def followed(self, *others: Floats) -> Mask:
        """Those of `known` who also have follow-up."""
        return self.known(self.age, self.months, self.event, *others)

    def scored(self, *scores: Floats) -> Mask:
        """Those of `followed` who have each score. An infinite one counts, if there is a finite one to cap it at."""
        rows = self.followed()
        for values in scores:
            rows &= ~np.isnan(values)
        for values in scores:
            if not np.isfinite(values[rows]).any():
                return np.zeros(len(rows), bool)
        return rows

    def residual_from_age(self, values: Floats) -> Floats:
        """What a straight line on age, weighted if there are weights, leaves of these people's values."""
        intercept, slope = straight_line(self.age, values, self.weights)
        return values - intercept - slope * self.age

    def varying_covariates(self) -> dict[str, Floats]:
        """Without those that say nothing among these people, such as sex among men."""
        return dict(self._varying_covariates)

    @cached_property
    def _varying_covariates(self) -> dict[str, Floats]:
        kept = {name: values for name, values in self.covariates.items() if len(values) and np.ptp(values) > 0}
        while len(kept) > 2:
            redundant = dependent_columns(np.cov(list(kept.values())), list(kept))
            if not redundant:
                break
            del kept[redundant[-1]]
        return kept

    @cached_property
    def unbounded_indicators(self) -> list[str]:
        """The covariates that mark classes, if some class has no events; otherwise none.

        Such a class, as a small site may be, has a hazard ratio of 0. That does no harm to a score's hazard ratio.
        """
        marks = {name: values for name, values in self._varying_covariates.items() if has_two_values(values)}
        had_event = self.event == 1
        if not marks or not had_event.any():
            return []
        # A class without events makes its indicator constant among those with one, or the others' sum if it has none.
        among_events = np.array([values[had_event] - values[had_event][0] for values in marks.values()], dtype=float)
        return list(marks) if np.linalg.matrix_rank(among_events @ among_events.T) < len(marks) else []


def sexes_of(cohort: Cohort) -> dict[str, Mask]:
    """The men and the women; or the codes of sex, where nothing says which is which."""
    if cohort.sex is None:
        return {}
    return {SEX_LABELS.get(label, f"{cohort.roles.sex} {label}"): rows for label, rows in cohort.sex.masks().items()}


def subgroups_of(cohort: Cohort) -> dict[str, Mask]:
    """The sexes, three bands of age, and the classes of each of the cohort's subgroup columns."""
    subgroups = sexes_of(cohort)
    subgroups["age under 40"] = cohort.age < 40
    subgroups["age 40-60"] = (cohort.age >= 40) & (cohort.age <= 60)
    subgroups["age over 60"] = cohort.age > 60
    for variable in cohort.subgroups:
        classes = len(variable.groups.labels)
        if classes > MOST_CLASSES:
            raise InputError(f"'{variable.header}' has {classes:,} different values, too many for subgroups.")
        subgroups |= {f"{variable.header}: {label}": rows for label, rows in variable.groups.masks().items()}
    return subgroups


def spread(values: Floats, weights: Floats | None = None) -> float:
    """The sample SD, weighted if there are weights."""
    deviations = values - np.average(values, weights=weights)
    return float(np.sqrt(np.average(deviations**2, weights=weights) * len(values) / max(len(values) - 1, 1)))


def standardise_within(values: Floats, classes: Mapping[str, Mask]) -> Floats:
    """Each value in SDs from the mean of its class."""
    scaled = np.full(len(values), np.nan)
    for members in classes.values():
        rows = members & np.isfinite(values)
        sd = spread(values[rows]) if rows.sum() > 1 else 0
        if sd:
            scaled[rows] = (values[rows] - values[rows].mean()) / sd
    return scaled
