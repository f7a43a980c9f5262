"""Studies as TOML files: the built-in ones, and the user's own."""

from pathlib import Path

from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.methods.published.clock_file import names_a_clock_file
from bacalc_bench.study.study import Origin, Study
from bacalc_bench.study.study_text import read_study_text
from bacalc_bench.support.errors import InputError

STUDIES = Path(__file__).with_name("built_in")


def built_in_studies() -> list[str]:
    return sorted(path.stem for path in STUDIES.glob("*.toml"))


def load_study(name: str | Path) -> Study:
    """A built-in study, or a study file.

    Parameters
    ----------
    name : str or path
        The study's name, or its file. A file's paths are relative to its own folder.

    Returns
    -------
    Study

    Examples
    --------
    >>> from bacalc_bench import load_study
    >>> load_study("nhanes").data
    ['nhanes4']
    """
    path = STUDIES / f"{name}.toml" if str(name) in built_in_studies() else Path(name)
    if not path.is_file():
        raise InputError(f"'{name}' is neither a file nor a built-in study ({', '.join(built_in_studies())}).")
    study = _relative_to(path.parent, read_study_text(path))
    source = str(name) if str(name) in built_in_studies() else path.resolve()
    study._origin = Origin(file=path.resolve(), source=source, scheduler=study.scheduler)
    return study


def _relative_to(folder: Path, study: Study) -> Study:
    """The study with every path that it names starting from `folder`."""
    own_settings = {
        name: settings.model_copy(
            update={"reference": _if_file(folder, settings.reference), "function": _code(folder, settings.function)}
        )
        for name, settings in study.method.items()
    }
    places = {
        "data": [_data(folder, name) for name in study.data],
        "join": [str(_located(folder, name)) for name in study.join],
        "train": [_data(folder, name) for name in study.train],
        "reference": _if_file(folder, study.reference),
        "methods": [_code(folder, name) for name in study.methods],
        "method": own_settings,
    }
    return study.model_copy(update=places)


def _data(folder: Path, name: str) -> str:
    if name in COHORTS and not (folder / name).is_file():
        return name
    return str(_located(folder, name))


def _located(folder: Path, name: str) -> Path:
    """A path from `folder`. One that was written on Windows is understood on any system."""
    if (folder / name).exists():
        return folder / name
    return folder / name.replace("\\", "/")


def _if_file(folder: Path, name: str | None) -> str | None:
    return str(_located(folder, name)) if name and _located(folder, name).is_file() else name


def _code(folder: Path, address: str | None) -> str | None:
    """An address such as py:FILE:FUNCTION, or a clock's file, with its path completed; anything else as it is."""
    if address and names_a_clock_file(address):
        return str(_located(folder, address))
    language, _, rest = (address or "").partition(":")
    place, _, function = rest.rpartition(":")
    return f"{language}:{_if_file(folder, place)}:{function}" if place else address


def shareable(study: Study) -> Study:
    """The study with files by their names alone: a report is passed around, and folders are private."""
    own_settings = {
        name: settings.model_copy(update={"function": _without_folder(settings.function)})
        for name, settings in study.method.items()
    }
    names = {
        "data": [Path(name).name for name in study.data],
        "join": [Path(name).name for name in study.join],
        "train": [Path(name).name for name in study.train],
        "reference": Path(study.reference).name if study.reference else None,
        "methods": [_without_folder(name) for name in study.methods],
        "method": own_settings,
        "scheduler": None,
    }
    return study.model_copy(update=names)


def _without_folder(method: str | None) -> str | None:
    """A clock's file by its name alone, and any other method as it is."""
    return Path(method).name if method and names_a_clock_file(method) else method


def files_read(study: Study) -> list[str]:
    """The study's own file and everything that it names as data or code, which no output may replace."""
    named = [study._origin.file, *study.data, *study.join, *study.train, study.reference, *study.methods]
    tables_of_options = [study.set, *(value for value in study.set.values() if isinstance(value, dict))]
    for settings in study.method.values():
        named += [settings.reference, settings.function, settings.like]
        tables_of_options.append(settings.set)
    for options in tables_of_options:
        named += [value for key, value in options.items() if key.split(".")[-1] == "reference"]

    files = [str(name) for name in named if isinstance(name, str | Path)]
    addresses = [name for name in files if name.startswith(("py:", "rscript:"))]
    # An address is LANGUAGE:FILE:FUNCTION.
    return files + [address.partition(":")[2].rpartition(":")[0] for address in addresses]
