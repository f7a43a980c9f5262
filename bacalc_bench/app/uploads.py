"""The files that one tab has been given."""

import re
import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from shiny.types import FileInfo

Uploads = Mapping[str, list[Path]]
# In this field each upload adds to the earlier ones. In the others it replaces them, as a mended file must.
ADDS_UP = "more_rows"
# The ending tells the format, and may be a double one such as .csv.gz.
STEM_AND_ENDING = re.compile(r"(.+?)((?:\.\w+)?(?:\.(?:gz|bz2|xz))?)", re.IGNORECASE | re.DOTALL)


def with_upload(uploads: Uploads, key: str, arrived: Sequence[FileInfo], folder: Path) -> Uploads:
    """Move a field's new files into `folder`, each under a name that no other file in use has.

    Files that are replaced stay until the tab closes, because a job may still be reading them.
    """
    kept = {field: list(paths) for field, paths in uploads.items() if field != key or key == ADDS_UP}
    batch = Path(tempfile.mkdtemp(dir=folder))
    for upload in arrived:
        taken = {path.name.casefold() for paths in kept.values() for path in paths}
        path = batch / _free_name(upload["name"], taken)
        shutil.move(upload["datapath"], path)
        kept.setdefault(key, []).append(path)
    return kept


def without_file(uploads: Uploads, name: str) -> Uploads:
    return {key: [path for path in paths if path.name != name] for key, paths in uploads.items()}


def _free_name(wanted: str, taken: Collection[str]) -> str:
    """A second cohort.csv becomes "cohort (2).csv", so that messages and the study file can tell the two apart."""
    # The name is the browser's word, so it must not lead out of the folder.
    name = re.split(r"[/\\]", wanted)[-1].strip(".") or "data"
    parts = STEM_AND_ENDING.fullmatch(name)
    assert parts is not None
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{parts[1]} ({number}){parts[2]}"
    return name
