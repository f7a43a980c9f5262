"""From a study to its methods, each configured."""

from dataclasses import replace
from typing import Any

from bacalc_bench.methods.entries import Entry
from bacalc_bench.methods.external import External
from bacalc_bench.methods.hd import AGE_RANGE
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.options import check_option_types
from bacalc_bench.methods.published.clock_file import names_a_clock_file
from bacalc_bench.methods.registry import find_entry
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.study.method_entries import entry_in
from bacalc_bench.study.opening import read_people
from bacalc_bench.study.study import NOT_FOR_BLOCKS, MethodSettings, Study, roles_of
from bacalc_bench.support.errors import InputError

# The keys of a study that are also options of methods.
SHARED_OPTIONS = (
    "markers",
    "blocks",
    "age",
    "sex",
    "by",
    "impute",
    "max_missing",
    "reference",
    "weights",
    "real",
    "time",
    "time_unit",
    "event",
    "event_value",
    "seed",
)
NOT_SETTABLE = ("name", "function", "like", "definition")


def set_up_methods(study: Study, alone: bool = False) -> list[Setup]:
    """Every method of the study. See `set_up` for `alone`."""
    setups = [set_up(study, name, alone) for name in study.methods]
    _refuse_shared_names(study, setups)
    _refuse_unknown_options(study, setups)
    if study.blocks and not any("blocks" in setup.model.get_params() for setup in setups):
        raise InputError("Only the method stack takes blocks, and it is not among the methods. Add --method stack.")
    in_study = [name for setup in setups for name in (setup.entry.name, setup.entry.family)]
    for name, own in study.method.items():
        if names_a_clock_file(name):
            raise InputError(f'The table [method."{name}"] must be called by the clock\'s name, and not by its file.')
        if name not in in_study:
            # A table for a method that does not run is fine, unless its name is misspelt.
            find_entry(own.copy_of or name)
    return setups


def set_up(study: Study, name: str, alone: bool = False) -> Setup:
    """One method, with the study's options and then its own.

    In a report every method gets the same screening, and every trained one the same rule for missing markers.
    `alone`, as in `score` and `verify`, a preset keeps its own tool's rules.
    """
    entry = entry_in(study, name)
    model = entry.create()
    own = _own_settings(study, entry)
    options = {key: getattr(study, key) for key in SHARED_OPTIONS}
    options |= own.model_dump(exclude_none=True, exclude={"set", "function", "like", "copy_of", "label", "train_where"})
    options = {key: value for key, value in options.items() if value is not None}

    if not alone:
        options["screen"] = True
    if model.trained and (entry.is_plain or not alone):
        options = {"impute": "median", "max_missing": 0.25} | options
    if alone and not model.trained and options.get("impute", "none") == "none":
        # Groups matter to a published clock only for imputing.
        options.pop("by", None)

    options = _accepted_by(model, options | _set_for(study, model))
    if (options | own.set).get("blocks"):
        options = _for_blocks(options, own)
    reference = options.get("reference")
    if isinstance(reference, str) and not AGE_RANGE.match(reference):
        options["reference"] = read_people([reference], study, is_scored=False)
    model.set_params(**options | own.set)
    check_option_types(model)
    if model.get_params().get("blocks"):
        model.set_params(exclude=[*model.get_params()["exclude"], *_columns_in_other_roles(study)])
    if isinstance(model, External) and model.like:
        follow_up = {key: getattr(study, key) for key in ("time", "time_unit", "event_value", "weights")}
        follow_up["event"] = own.event or study.event
        follow_up |= {key: value for key, value in study.set.items() if key in follow_up}
        model.like = replace(model.like, **_accepted_by(model.like, follow_up))
    return Setup(model, entry, study.train_where if own.train_where is None else own.train_where)


def _for_blocks(options: dict[str, Any], own: MethodSettings) -> dict[str, Any]:
    """Without the study's panel and its rule for gaps, which are for the other methods."""
    others = {key: value for key, value in options.items() if key not in NOT_FOR_BLOCKS}
    return others | own.model_dump(include=set(NOT_FOR_BLOCKS), exclude_none=True)


def _columns_in_other_roles(study: Study) -> list[str]:
    """What no block's pattern may sweep in."""
    named = [*roles_of(study).columns_besides_markers(), study.arm, *(own.event for own in study.method.values())]
    if study.period:
        named.append(study.period[0])
    for given in study.scores:
        # A colon may set off the score's kind, or belong to its header.
        named += [given, given.rpartition(":")[0]]
    return list(dict.fromkeys(name for name in named if name))


def _own_settings(study: Study, entry: Entry) -> MethodSettings:
    """A method's own table, or else that of the plain method of which it is a variant."""
    return study.method.get(entry.name) or study.method.get(entry.family) or MethodSettings()


def _set_for(study: Study, model: Method) -> dict[str, Any]:
    """The study's `set`, in which a key may also be NAME.OPTION, or NAME with a table of options."""
    options: dict[str, Any] = {}
    for key, value in study.set.items():
        if key == model.name:
            if not isinstance(value, dict):
                raise InputError(f"'{key}' takes a table of options. To set one, write --set {key}.OPTION=VALUE.")
            # Named for this very method, so an option that it lacks is a mistake.
            replace(model).set_params(**value)
            options |= value
        else:
            options[key.removeprefix(f"{model.name}.")] = value
    return options


def _accepted_by(model: Method, options: dict[str, Any]) -> dict[str, Any]:
    accepted = model.get_params()
    return {key: value for key, value in options.items() if key in accepted}


def _refuse_shared_names(study: Study, setups: list[Setup]) -> None:
    """A clock's file gives the clock its name, so two files can give the same one."""
    first_with_name: dict[str, str] = {}
    for given, setup in zip(study.methods, setups, strict=True):
        first = first_with_name.setdefault(setup.model.name, given)
        if first != given:
            raise InputError(
                f"Both {first} and {given} are called '{setup.model.name}'. Give one clock another name, with a line "
                'such as name = "my-clock" at the top of its file.'
            )


def _refuse_unknown_options(study: Study, setups: list[Setup]) -> None:
    known = set(SHARED_OPTIONS)
    for setup in setups:
        known.add(setup.model.name)
        for option in setup.model.get_params().keys() - set(NOT_SETTABLE):
            known |= {option, f"{setup.model.name}.{option}"}
    for key in study.set:
        if key not in known:
            conventions = sorted({option for setup in setups for option in setup.model.choices})
            raise InputError(
                f"No method here has the option '{key}'. Among their options are: {', '.join(conventions)}."
            )
