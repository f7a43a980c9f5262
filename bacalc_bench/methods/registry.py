"""Every method by name: the built-in ones, those that a user registers, and those of installed packages."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

from bacalc_bench.data.impute.names import Imputer
from bacalc_bench.methods.entries import BUILT_IN, EXACT, Entry, clock_entry
from bacalc_bench.methods.external import External, Implementation, python_object, r_function
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.clock_file import names_a_clock_file, parse_clock, read_definition
from bacalc_bench.methods.published.method import ClockFromFile
from bacalc_bench.support.errors import InputError

ENTRY_POINT_GROUP = "bacalc_bench.methods"
OWN_CLOCK = "Your clock, from a file of its coefficients"
LOADERS = {"py:": python_object, "rscript:": r_function}

_entries = {entry.name: entry for entry in BUILT_IN}


def get_method(
    name: str | Path,
    *,
    markers: Sequence[str] | None = None,
    age: str | None = None,
    by: str | None = None,
    impute: Imputer | None = None,
    max_missing: float | None = None,
    units: Mapping[str, str] | None = None,
    weights: str | None = None,
    screen: bool | None = None,
    real: Sequence[str] | None = None,
    **own_options: object,
) -> Method:
    """A method by its name, unfitted. An option that is left out keeps the method's default.

    Parameters
    ----------
    name : str or path
        One of `list_methods`, or the TOML file of a clock.
    markers : list of str
        Column names in any ordinary spelling, or `map`, `log(NAME)`, `log10(NAME)` and `log1p(NAME)`.
    age : str, optional
        The column of age in years, by default "age".
    by : str, optional
        A grouping column. Each group is imputed and fitted by itself.
    impute : {"none", "median", "mean", "knn", "knn-sklearn", "mice", "lowrank"}, optional
        How missing markers are filled in.
    max_missing : float, optional
        The largest share of the markers that a person may lack and still be scored.
    units : dict, optional
        The units of columns whose headers give none.
    weights : str, optional
        A column of sampling weights, for the methods that use them.
    screen : bool, optional
        Whether impossible values are taken as missing. By default they are, except by presets and `r:` methods.
    real : list of str, optional
        Markers whose values are all real, and are never screened or refused.
    **own_options
        The options of the method's own class, such as `s2_ba` of `KDM`.

    Returns
    -------
    Method

    Examples
    --------
    >>> from bacalc_bench import get_method
    >>> get_method("kdm", markers=["sbp", "bun"], s2_ba=100)
    KDM(name='kdm', markers=['sbp', 'bun'], s2_ba=100)
    """
    shared = {
        "markers": markers,
        "age": age,
        "by": by,
        "impute": impute,
        "max_missing": max_missing,
        "units": units,
        "weights": weights,
        "screen": screen,
        "real": real,
    }
    given = {option: value for option, value in shared.items() if value is not None}
    return find_entry(str(name)).create().set_params(**given, **own_options)


def list_methods() -> list[Entry]:
    """The built-in and registered methods, then those that installed packages offer.

    Returns
    -------
    list of Entry
        Each has a `name`, a `summary` and the `family` of which it is a variant.

    Examples
    --------
    >>> from bacalc_bench import list_methods
    >>> [entry.name for entry in list_methods() if entry.family == "hd"]
    ['hd', 'hd-bioage', 'r:hd']
    """
    # Listing must not run a stranger's code, so these are not loaded.
    offered = [
        Entry(name, name, f"From {address}", External, is_function=True)
        for name, address in _installed().items()
        if name not in _entries
    ]
    return [*_entries.values(), *offered]


def register_method(name: str, function: type[Method] | Implementation | str | Path, like: str | None = None) -> None:
    """Add your own method, for `get_method`, `load_model` and studies to find.

    Parameters
    ----------
    name : str
        Its name.
    function : class, callable, str or path
        A subclass of `Method`; or a callable ``function(data, train)`` that gives one score for each row of `data`;
        or the address of either, as "py:MODULE:NAME", "py:FILE:NAME" or "rscript:FILE:NAME"; or the TOML file of a
        clock.
    like : str, optional
        The method that it means to implement, against which reports then diagnose it.

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort, register_method
    >>> register_method("a year older", lambda data, train: data["age"] + 1)
    >>> people = load_cohort("demo")
    >>> round(float(get_method("a year older", markers=["sbp"]).fit(people).acceleration(people).mean()), 6)
    1.0
    """
    if _is_reserved(name):
        raise InputError(f"The name '{name}' is taken or reserved. Choose another.")
    _entries[name] = own_entry(name, function, like)


def _is_reserved(name: str) -> bool:
    return name in [entry.name for entry in BUILT_IN] or name.startswith(("r:", *LOADERS))


def own_entry(name: str, source: type[Method] | Implementation | str | Path, like: str | None = None) -> Entry:
    """The entry for a user's class or function, or for its address, or for a clock's file."""
    if isinstance(source, str | Path) and names_a_clock_file(str(source)):
        if like:
            raise InputError(f"{name} is a clock's file, which says all about it, so it takes no 'like'.")
        return _entry_of_file(Path(source), name)
    if isinstance(source, str | Path):
        source = _load(str(source))
    like = like or getattr(source, "like", None)
    original = find_entry(like) if like else None
    entry = Entry(
        name=name,
        family=original.family if original else name,
        summary=f"Your implementation of {like}" if like else "Your implementation",
        implementation=External,
        tolerance=original.tolerance if original else EXACT,
    )
    if isinstance(source, type) and issubclass(source, Method):
        if vars(source).get("registered_as") not in [built_in.name for built_in in BUILT_IN]:
            source.registered_as = name
        return replace(entry, implementation=source)
    imitated = get_method(original.twin or original.name) if original else None
    return replace(entry, options={"function": source, "like": imitated}, is_function=True)


@dataclass(frozen=True, kw_only=True)
class Copy(Entry):
    """A method under a second name, so that a study can hold it twice."""

    original: Entry

    @property
    def is_plain(self) -> bool:
        return self.original.is_plain


def copied_entry(name: str, original_name: str, label: str | None = None) -> Entry:
    """The entry of a method under another `name`. Readers see the `label`, or else that name, as its variant."""
    if _is_reserved(name):
        raise InputError(f"A copy cannot be called '{name}', a name that is taken or reserved. Choose another.")
    original = find_entry(original_name)
    parts = {part.name: getattr(original, part.name) for part in fields(Entry)}
    copy = replace(Copy(**parts, original=original), name=name)
    if original.naming is None:
        return copy
    variant = ", ".join(filter(None, (original.naming.variant, label or name)))
    return replace(copy, naming=replace(original.naming, variant=variant))


def _entry_of_file(path: Path, name: str | None = None) -> Entry:
    """Unless it is given a `name`, a clock has the one that its file states, or else that of the file."""
    definition = read_definition(path)
    clock = parse_clock(definition, path.name)
    name = name or clock.name.strip() or path.stem
    if _is_reserved(name):
        raise InputError(
            f"{path.name} would be called '{name}', a name that is taken or reserved. "
            'Give the clock another, with a line such as name = "my-clock" at the top of the file.'
        )
    return clock_entry(name, OWN_CLOCK, definition)


def _load(address: str) -> type[Method] | Implementation:
    for prefix, load in LOADERS.items():
        if address.startswith(prefix):
            return load(address.removeprefix(prefix))
    raise InputError(f"'{address}' must start with {' or '.join(LOADERS)}, or end in .toml.")


@cache
def _installed() -> dict[str, str]:
    """The address of each method that an installed package offers."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def find_entry(name: str) -> Entry:
    """The entry of a name, of an address or of a clock's file."""
    if name in _entries:
        return _entries[name]
    if name.startswith(tuple(LOADERS)):
        return own_entry(name, name)
    if names_a_clock_file(name):
        return _entry_of_file(Path(name))
    if name in _installed():
        return own_entry(name, f"py:{_installed()[name]}")
    close = difflib.get_close_matches(name.lower(), _entries, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else "`bacalc-bench methods` lists them."
    raise InputError(f"There is no method '{name}'. {hint}")


def entry_of(model: Method) -> Entry | None:
    """The entry of a method's class, whatever the method itself is called."""
    if isinstance(model, ClockFromFile):
        built_in = [entry for entry in BUILT_IN if entry.options.get("definition") == model.definition]
        return built_in[0] if built_in else clock_entry(model.name, OWN_CLOCK, model.definition)
    for name in (model.name, model.registered_as):
        if name in _entries:
            return _entries[name]
    return None


def python_twin(model: Method) -> Method:
    """An unfitted copy that runs in Python: for an R method, the preset that reproduces it."""
    entry = entry_of(model)
    if entry is None or entry.twin is None:
        return replace(model)
    options = model.get_params()
    del options["name"]
    return get_method(entry.twin).set_params(**options)
