"""The options that several commands share. Each has its twin in a study file."""

import csv
import inspect
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import typer

from bacalc_bench.data.impute.names import OWN_IMPUTERS
from bacalc_bench.support.errors import InputError

Command = Callable[..., None]
# The shared options that the user gave, under their keys in a study.
Keys = dict[str, object]
Data = Annotated[list[str], typer.Argument(metavar="DATA...", help="Data files, stacked by row, or a built-in cohort.")]
Methods = Annotated[
    list[str] | None,
    typer.Option("--method", metavar="NAME", help="A method (see `methods`), or a clock's .toml file. Repeatable."),
]
Force = Annotated[
    bool, typer.Option("--force", help="Also replace files that this job did not write. An input is never replaced.")
]


def split_list(text: str) -> list[str]:
    """Give the items between commas. One that holds a comma itself goes in double quotes."""
    items = next(csv.reader([text], skipinitialspace=True))
    return [item.strip() for item in items if item.strip()]


def method_names(given: list[str] | None) -> list[str]:
    """Give the names of every --method, each of which may hold several."""
    names = []
    for text in given or []:
        names += split_list(text)
    return names


def _pairs(flag: str, items: list[str]) -> dict[str, str]:
    """Split each NAME=VALUE."""
    pairs = {}
    for item in items:
        name, _, value = item.partition("=")
        if not name.strip() or not value.strip():
            raise InputError(f"{flag} takes NAME=VALUE, not '{item}'.")
        pairs[name.strip()] = value.strip()
    return pairs


def _units(items: list[str]) -> dict[str, str]:
    return _pairs("--unit", items)


def _renamings(items: list[str]) -> dict[str, str]:
    return _pairs("--rename", items)


def _blocks(items: list[str]) -> dict[str, list[str]]:
    """A block that is named again gets one more pattern."""
    blocks: dict[str, list[str]] = {}
    for item in items:
        for name, pattern in _pairs("--block", [item]).items():
            blocks.setdefault(name, []).append(pattern)
    return blocks


def _conditions(items: list[str]) -> dict[str, object]:
    return {name: _condition(text) for name, text in _pairs("--where", items).items()}


def _condition(text: str) -> object:
    """Read LOW:HIGH, of which either end may be left open, or a number, or else a class's label."""
    low, colon, high = text.partition(":")
    try:
        return (float(low or "-inf"), float(high or "inf")) if colon else float(text)
    except ValueError:
        return text


def _settings(items: list[str]) -> dict[str, object]:
    return {name: _typed(text) for name, text in _pairs("--set", items).items()}


def _typed(text: str) -> object:
    """Read a value as a study file would, except that text needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


@dataclass(frozen=True)
class SharedOption:
    """One option, named by its `key` in a study.

    Typer reads it as `type`, which is a list if it can be repeated, and `parse` turns that into the study's value.
    It is spelt like its key unless it has a `flag`.
    """

    key: str
    placeholder: str
    help: str
    type: Any = str
    parse: Callable[[Any], object] | None = None
    flag: str | None = None

    @property
    def spelling(self) -> str:
        return self.flag or f"--{self.key.replace('_', '-')}"


@dataclass(frozen=True)
class Panel:
    """Options that --help shows together, and that a command takes all or none of."""

    title: str
    options: list[SharedOption]


COLUMNS = Panel(
    "Columns",
    [
        SharedOption(
            "markers",
            "A,B,C",
            "The markers; also map, log(NAME) and log1p(NAME). Default: those that the catalogue knows.",
            parse=split_list,
        ),
        SharedOption(
            "blocks",
            "NAME=PATTERN",
            'A layer of markers for stack, by a glob on the headers, such as "plasma=P::*". Repeatable.',
            type=list[str],
            parse=_blocks,
            flag="--block",
        ),
        SharedOption("age", "COL", "Age in years. Default: age."),
        SharedOption("sex", "COL", 'Sex, as 1/2, M/F or words. "" says that there is none.'),
        SharedOption(
            "units",
            "MARKER=UNIT",
            "A marker's unit, such as crp=mg/L. Repeatable.",
            type=list[str],
            parse=_units,
            flag="--unit",
        ),
        SharedOption(
            "real", "MARKER", "A marker whose values are all real, so not screened. Repeatable.", type=list[str]
        ),
        SharedOption(
            "where",
            "COL=VALUE",
            "Keep only the rows with this value, or within LOW:HIGH. Repeatable.",
            type=list[str],
            parse=_conditions,
        ),
    ],
)
FITTING = Panel(
    "Fitting",
    [
        SharedOption("train", "DATA", "Train on this file or built-in cohort. Repeatable.", type=list[str]),
        SharedOption(
            "train_where", "COL=VALUE", "As --where, for the rows to train on.", type=list[str], parse=_conditions
        ),
        SharedOption("by", "COL", "Impute and fit each group by itself."),
        SharedOption("impute", "HOW", f"{', '.join(OWN_IMPUTERS)} or none."),
        SharedOption(
            "max_missing", "SHARE", "The largest share of markers that a person may lack. Default: 0.25.", type=float
        ),
        SharedOption("reference", "AGES|DATA", "HD's reference: ages such as 20-30, a file or a built-in cohort."),
        SharedOption(
            "set",
            "KEY=VALUE",
            "A method's option, such as s2_ba=100 or kdm.r_char=signed. Repeatable.",
            type=list[str],
            parse=_settings,
        ),
        SharedOption("bioage", "MODE", "auto, live or recorded."),
        SharedOption("seed", "N", "The seed of everything random.", type=int),
    ],
)
FOLLOW_UP = Panel(
    "Follow-up and survey design",
    [
        SharedOption("time", "COL", "Follow-up time."),
        SharedOption("time_unit", "UNIT", "days, months or years. Never guessed."),
        SharedOption("event", "COL", "The event, as 0 and 1."),
        SharedOption("event_value", "V", "The value that means the event, if the column holds others."),
        SharedOption(
            "competing",
            "VALUE|COL",
            "Another value of the event column, or another column, whose event ends follow-up. Repeatable.",
            type=list[str],
        ),
        SharedOption("weights", "COL", "Sampling weights."),
        SharedOption("strata", "COL", "Strata."),
        SharedOption("psu", "COL", "Primary sampling units."),
    ],
)
READING = Panel(
    "Reading and joining files",
    [
        SharedOption("id", "COL", 'The ID, passed through unchanged. "" says that there is none.'),
        SharedOption("visit", "COL", "Rows are visits of the people in --id, and this is their date, time or label."),
        SharedOption(
            "join", "FILE", "Add this file's columns by ID, and by --visit if it has one. Repeatable.", type=list[str]
        ),
        SharedOption(
            "rename",
            "OLD=NEW",
            'Say what a column is, such as "LY %=lymph". Repeatable.',
            type=list[str],
            parse=_renamings,
        ),
        SharedOption("below_limit", "RULE", "What <0.2 stands for: limit, half, sqrt2 or missing."),
        SharedOption("missing", "TEXT", "Another spelling of missing, such as -999. Repeatable.", type=list[str]),
        SharedOption("decimal", "MARK", "The decimal mark, where a file leaves it open."),
        SharedOption("sheet", "NAME", "The sheet of a workbook, or the table in an .rda file."),
        SharedOption("encoding", "NAME", "The text encoding, if not UTF-8, UTF-16 or Windows-1252."),
    ],
)
REPORT = Panel(
    "Report",
    [
        SharedOption("adjust", "A,B", "Covariates besides age and sex.", parse=split_list),
        SharedOption("subgroups", "A,B", "Columns whose classes get hazard ratios of their own.", parse=split_list),
        SharedOption("associations", "A,B", "Health and social variables to relate to each score.", parse=split_list),
        SharedOption("horizon", "YEARS", "The horizon of the AUC and of risk calibration.", type=float),
        SharedOption(
            "exposures",
            "COL",
            "What may make people older or younger. Repeatable.",
            type=list[str],
            flag="--exposure",
        ),
        SharedOption("arm", "COL", "A trial's arms. It needs --visit."),
        SharedOption("control", "VALUE", "The control arm."),
        SharedOption(
            "landmark", "TIME", "From this time, in --time-unit, test the rate of ageing against death.", type=float
        ),
        SharedOption("analyses", "A,B", "The analyses to run, as docs/studies.md lists them.", parse=split_list),
        SharedOption("bootstrap", "N", "Resamples that refit the imputation and the methods.", type=int),
        SharedOption("imputations", "N", "Multiple imputations, pooled into the hazard ratios.", type=int),
        SharedOption("effort", "LEVEL", "Of the PPA search: quick, default or full."),
    ],
)
FIGURES = Panel(
    "Figures",
    [
        SharedOption("figures", "FORMATS", "Export as pdf,svg,png,tiff, with source data.", parse=split_list),
        SharedOption("width", "WIDTH", "Of exported figures: single or double column."),
    ],
)
PARALLEL = Panel(
    "Parallel work",
    [
        SharedOption("jobs", "N", "Local cores to use. Default: all.", type=int),
        SharedOption("scheduler", "ADDRESS", "A Dask scheduler, to whose workers the data are then sent."),
    ],
)
SCORING = (COLUMNS, FITTING, FOLLOW_UP, READING)
PANELS = (*SCORING, REPORT, FIGURES, PARALLEL)


def shared(*panels: Panel) -> Callable[[Command], Command]:
    """Add the panels' options to a command. It gets those that were given in its parameter `keys`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_keys(**arguments: object) -> None:
            keys = _take_keys(arguments, panels)
            command(keys=keys, **arguments)

        parameters = [own for own in inspect.signature(command).parameters.values() if own.name != "keys"]
        for panel in panels:
            parameters += [_as_parameter(option, panel) for option in panel.options]
        # Typer learns a command's options from these two attributes.
        with_keys.__dict__["__signature__"] = inspect.Signature(parameters)
        with_keys.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_keys

    return decorate


def _as_parameter(option: SharedOption, panel: Panel) -> inspect.Parameter:
    """Declare the option as a command's own signature would."""
    declaration = typer.Option(
        option.spelling, metavar=option.placeholder, help=option.help, rich_help_panel=panel.title
    )
    type_or_none = option.type | None
    annotation: object = Annotated[type_or_none, declaration]
    return inspect.Parameter(option.key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _take_keys(arguments: dict[str, object], panels: tuple[Panel, ...]) -> Keys:
    """Remove the panels' options from a command's arguments, and parse those that were given."""
    keys = {}
    for panel in panels:
        for option in panel.options:
            value = arguments.pop(option.key)
            if value is None or value == []:
                continue
            keys[option.key] = option.parse(value) if option.parse else value
    return keys
