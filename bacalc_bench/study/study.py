"""A study: what to run on which data."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from bacalc_bench.data.impute import names
from bacalc_bench.data.roles import Filter, Roles
from bacalc_bench.support.errors import InputError

VERSION = 1
# A method that has blocks leaves these keys to the other methods.
NOT_FOR_BLOCKS = ("markers", "impute", "max_missing")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | Path | int | float) else value


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, Path | int | float) else value


def _as_reference(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) == 2:
        return f"{value[0]}-{value[1]}"
    return _as_text(value)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
Reference = Annotated[str, BeforeValidator(_as_reference)]
Imputer = Annotated[names.Imputer, BeforeValidator(_lower)]
Share = Annotated[float, Field(ge=0, le=1)]
FigureFormat = Annotated[Literal["pdf", "svg", "png", "tiff"], BeforeValidator(_lower)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


@dataclass(frozen=True)
class Origin:
    """What a study remembers of the file that it was loaded from. Two studies are equal wherever they came from.

    `source` is that file, or a built-in study's name, for as long as the study keeps the file's data.
    `scheduler` is an address that only the file has given.
    """

    file: Path | None = field(default=None, compare=False)
    source: Path | str | None = field(default=None, compare=False)
    scheduler: str | None = field(default=None, compare=False)


class MethodSettings(_Strict):
    """What one method does differently from the rest of its study."""

    markers: Texts | None = None
    blocks: dict[str, Texts] | None = None
    by: str | None = None
    impute: Imputer | None = None
    max_missing: Share | None = None
    reference: Reference | None = None
    event: str | None = None
    train_where: Filter | None = None
    function: str | None = None
    like: str | None = None
    copy_of: str | None = None
    label: str | None = None
    set: dict[str, Any] = {}


class Study(_Strict):
    """What to run on which data. The parameters are the keys of a study file, which docs/studies.md describes in full.

    Parameters
    ----------
    version : int
        The format's version.
    title : str
        The report's title.
    data : list of paths
        Files, stacked by row, or the name of a built-in cohort.
    join : list of paths
        Files whose columns are added to the data by ID, and by `visit` if they have that column.
    train : list of paths
        What the methods and the imputer are trained on, if not the data.
    where, train_where, validate_where : dict
        Who is in the study, is trained on, and enters outcome models: a value or (low, high) for each column.
    decimal, missing, below_limit, sheet, encoding, rename : optional
        As for `read_data`.
    id, age, sex : str, optional
        Those columns. ID and sex are otherwise recognised by their names; "" says that there is no such column.
    visit : str, optional
        The column of the visits of one ID: dates, times since entry, or labels such as "month 6".
    real : list of str
        Markers whose values are all real, however they look, and so are not screened.
    markers : list of str, optional
        The panel; by default the columns that the catalogue knows.
    blocks : dict
        The layers of markers for `stack`: for each name, a pattern of headers such as "P::*", or a list of them.
    units : dict
        The units of columns whose headers give none.
    methods : list of str
        The methods' names. Unless it names some, a study with `blocks` runs `stack`, and one with `scores` none.
    scores : list of str
        Columns of ready-made scores, each as COL, COL:age, COL:rate or COL:score. They are judged like methods.
    by, impute, max_missing, reference : optional
        Those options of every method that has them.
    set : dict
        Further options of the methods.
    method : dict
        For a method's name, the settings in which it differs from the others.
    bioage : {"auto", "live", "recorded"}, optional
        Where BioAge's results come from.
    time, time_unit, event, event_value : str, optional
        Follow-up.
    competing : list of str
        Other values of the event column, or other columns, whose events end follow-up.
    weights, strata, psu : str, optional
        The survey design.
    adjust, subgroups, associations : list of str
        Further covariates, columns whose classes get results of their own, and variables to relate to each score.
    horizon : float, optional
        The years at which risk is judged.
    landmark : float, optional
        The time since entry, in `time_unit`, from which the rate of ageing is tested against death.
    arm, control : str, optional
        The column of a trial's arms, and the value that marks its control arm.
    exposures : list of str
        Columns that may make people older or younger.
    analyses : list of str
        The analyses' names.
    analysis : dict
        For an analysis's name, its own options.
    folds, period : optional
        The folds of cross-validation; and a column and the value that parts early from late.
    effort : {"quick", "default", "full"}
        How long PPA's search goes on.
    bootstrap, imputations : int
        The numbers of resamples and of multiple imputations.
    seed : int
        The seed of everything random.
    jobs, scheduler : optional
        As for `workers`. A scheduler on another machine is never taken from a study file alone.
    details : bool
        Add each method's other outputs to the scores.
    figures, width : optional
        The formats in which figures are exported, and "single" or "double" column.

    Examples
    --------
    >>> from bacalc_bench import Study
    >>> Study(data=["demo"], methods=["kdm", "hd"], where={"age": (20, 79)}).folds
    5
    """

    version: Literal[1] = 1
    title: str = ""
    data: Annotated[Texts, Field(min_length=1)]
    join: Texts = []
    train: Texts = []
    where: Filter = {}
    train_where: Filter = {}
    validate_where: Filter = {}

    decimal: Literal[".", ","] | None = None
    missing: Texts = []
    below_limit: Literal["limit", "half", "sqrt2", "missing"] | None = None
    sheet: Text | None = None
    encoding: str | None = None
    rename: dict[str, str] = {}

    id: str | None = None
    visit: str | None = None
    age: str = "age"
    sex: str | None = None
    markers: Texts | None = None
    blocks: dict[str, Texts] = {}
    units: dict[str, str] = {}
    real: Texts = []

    scores: Texts = []
    methods: Texts = ["pca-dubina", "kdm", "r:kdm"]
    by: str | None = None
    impute: Imputer | None = None
    max_missing: Share | None = None
    reference: Reference | None = None
    set: dict[str, Any] = {}
    method: dict[str, MethodSettings] = {}
    bioage: Literal["auto", "live", "recorded"] | None = None

    time: str | None = None
    time_unit: Annotated[Literal["days", "months", "years"], BeforeValidator(_lower)] | None = None
    event: str | None = None
    event_value: Text | None = None
    competing: Texts = []
    weights: str | None = None
    strata: str | None = None
    psu: str | None = None
    adjust: Texts = []
    subgroups: Texts = []
    associations: Texts = []
    horizon: Annotated[float, Field(gt=0, le=150)] | None = None
    landmark: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    arm: str | None = None
    control: Text | None = None
    exposures: Texts = []

    analyses: list[str] = ["agreement", "survival"]
    analysis: dict[str, dict[str, Any]] = {}
    folds: Annotated[int, Field(ge=2, le=20)] = 5
    period: tuple[str, float] | None = None
    effort: Literal["quick", "default", "full"] = "default"
    bootstrap: Annotated[int, Field(ge=0, le=100_000)] = 0
    imputations: Annotated[int, Field(ge=0, le=1000)] = 0
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    jobs: Annotated[int, Field(ge=1, le=1024)] | None = None
    scheduler: str | None = None

    details: bool = False
    figures: list[FigureFormat] = []
    width: Literal["single", "double"] = "double"

    _origin: Origin = PrivateAttr(default=Origin())

    @model_validator(mode="before")
    @classmethod
    def _blocks_and_scores_replace_the_default_methods(cls, keys: object) -> object:
        if isinstance(keys, dict) and keys.get("blocks"):
            return {"methods": ["stack"], **keys}
        if isinstance(keys, dict) and keys.get("scores"):
            return {"methods": [], **keys}
        return keys

    @field_validator("methods")
    @classmethod
    def _something_is_judged(cls, methods: list[str], checked: ValidationInfo) -> list[str]:
        if not methods and not checked.data.get("scores"):
            raise PydanticCustomError("too_short", "A study needs at least 1 method, or a column in 'scores'")
        return methods

    def updated(self, **changes: object) -> "Study":
        """A copy with some keys changed, and checked.

        Parameters
        ----------
        **changes
            Any keys of a study. Tables such as `units` are merged, not replaced.

        Returns
        -------
        Study

        Examples
        --------
        >>> from bacalc_bench import load_study
        >>> load_study("demo").updated(methods=["kdm"], by="sex").by
        'sex'
        """
        keys = self.model_dump(exclude_unset=True)
        for key, value in changes.items():
            keys[key] = {**keys.get(key, {}), **value} if isinstance(value, dict) else value
        study = make_study(keys)
        study._origin = self._origin
        if study.data != self.data:
            study._origin = replace(study._origin, source=None)
        if "scheduler" in changes:
            study._origin = replace(study._origin, scheduler=None)
        return study

    def to_toml(self) -> str:
        """The study as the text of a study file.

        Returns
        -------
        str
            Without the keys that have their defaults.

        Examples
        --------
        >>> from bacalc_bench import Study
        >>> Study(data=["demo"], by="sex").to_toml().splitlines()[0]
        'version = 1'
        """
        import tomli_w

        keys = self.model_dump(exclude_defaults=True, exclude_none=True)
        return tomli_w.dumps({"version": VERSION, **keys, "methods": self.methods})


def roles_of(study: Study) -> Roles:
    """The columns that the study names."""
    return Roles(**{role.name: getattr(study, role.name) for role in fields(Roles)})


def make_study(keys: Mapping[str, Any], source: str = "") -> Study:
    """Check the keys, with a message that names each one at fault. `source` starts that message."""
    try:
        return Study(**keys)
    except ValidationError as error:
        complaints: dict[str, str] = {}
        for fault in error.errors():
            complaints.setdefault(_key_at_fault(fault), _complaint(fault))
        raise InputError(source + " ".join(f"'{key}' {text}" for key, text in complaints.items())) from None


def _key_at_fault(fault: ErrorDetails) -> str:
    parts = [part for part in fault["loc"] if isinstance(part, str)]
    if parts[0].endswith("where"):
        # After the column come the names of the types that were tried, which tell a user nothing.
        parts = parts[:2]
    return ".".join(parts)


def _complaint(fault: ErrorDetails) -> str:
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(fault["loc"][-1]), Study.model_fields, n=1)
        return f"is not a key of a study. Did you mean '{close[0]}'?" if close else "is not a key of a study."
    if fault["type"] == "missing":
        return "is missing or incomplete."
    if fault["loc"] == ("version",):
        return f"is {fault['input']!r}, but this bacalc-bench reads version {VERSION}."
    reason = fault["msg"][0].lower() + fault["msg"][1:]
    return f"is {fault['input']!r}: {reason}."
