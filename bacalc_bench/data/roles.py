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

    def columns_besides_markers(self) -> list[str]:
        """The names of the columns that have a role, and so are no markers. `competing` may add a mere value."""
        single = [self.id, self.visit, self.age, self.sex, self.by, self.time, self.event]
        design = [self.weights, self.strata, self.psu]
        several = [*self.competing, *self.adjust, *self.associations, *self.exposures, *self.subgroups]
        return [name for name in (*single, *design, *several) if name]

    def given(self) -> dict[str, object]:
        """The roles that are filled, by name."""
        values = {role.name: getattr(self, role.name) for role in fields(self)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items() if value}
