"""What the user says that the columns are for, by name and before any of them has been found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

# For each column, a value or a range from low to high.
Filter = dict[str, tuple[float, float] | float | str]


@dataclass(frozen=True, kw_only=True)
class Roles:
    """The fields are named as the keys of a study. A role that is left out is not read."""

    id: str | None = None
    visit: str | None = None
    age: str | None = None
    sex: str | None = None
    by: str | None = None
    markers: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    time: str | None = None
    time_unit: str | None = None
    event: str | None = None
    event_value: str | None = None
    competing: Sequence[str] = ()
    weights: str | None = None
    strata: str | None = None
    psu: str | None = None
    adjust: Sequence[str] = ()
    associations: Sequence[str] = ()
    exposures: Sequence[str] = ()
    real: Sequence[str] = ()
    subgroups: Sequence[str] = ()
    validate_where: Filter = field(default_factory=dict)

    def given(self) -> dict[str, object]:
        """The roles that are filled, by name."""
        values = {role.name: getattr(self, role.name) for role in fields(self)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items() if value}
