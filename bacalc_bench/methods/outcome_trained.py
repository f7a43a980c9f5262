"""The base of the methods that are trained on follow-up."""

from dataclasses import dataclass, replace
from typing import ClassVar

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.data.names import matching_headers
from bacalc_bench.data.roles import Roles
from bacalc_bench.methods.method import Method
from bacalc_bench.support.errors import InputError


@dataclass(eq=False, repr=False, kw_only=True)
class OutcomeTrained(Method):
    """A method whose `fit_group` gets follow-up, in ``sample.months`` and ``sample.event``.

    Studies validate it only out of fold, or on other people than it was trained on.

    Parameters
    ----------
    time : str, optional
        The column of follow-up time. A built-in cohort supplies this and the next two.
    time_unit : {"days", "months", "years"}, optional
        Its unit.
    event : str, optional
        The column of the event, as 0 and 1.
    event_value : str, optional
        The value that means the event, if that column holds others.

    Examples
    --------
    >>> from bacalc_bench import OutcomeTrained, get_method
    >>> isinstance(get_method("phenoage"), OutcomeTrained)
    True
    """

    time: str | None = None
    time_unit: str | None = None
    event: str | None = None
    event_value: str | None = None

    uses_outcome: ClassVar[bool] = True

    def roles(self, people: Dataset, training: bool) -> Roles:
        roles = super().roles(people, training)
        if not training:
            return roles
        time = self.time or people.roles.time
        event = self.event or people.roles.event
        if time is None or event is None:
            raise InputError(f"{self.display_name} is trained on deaths, so it needs --time, --time-unit and --event.")
        self._refuse_outcome_as_marker(people, [time, event])
        time_unit = self.time_unit
        if time_unit is None and time == people.roles.time:
            time_unit = people.roles.time_unit
        return replace(roles, time=time, time_unit=time_unit, event=event, event_value=self.event_value or None)

    def _refuse_outcome_as_marker(self, people: Dataset, outcome: list[str]) -> None:
        """No fold can keep a person's death from their score if it is among their markers."""
        of_outcome = {header for name in outcome for header in matching_headers(people.headers, name)}
        for marker in self.panel():
            _, name = split_logarithm(marker)
            if of_outcome.intersection(matching_headers(people.headers, name)):
                raise InputError(
                    f"'{marker}' is the outcome that {self.display_name} is trained on. Take it out of the markers."
                )
