"""The largest input that is read, and the checks that refuse more before it fills the memory."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path

from bacalc_bench.support.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_BYTES = 4 * 2**30

# The bytes with which each kind of compressed file starts, and how to open it.
UNPACKERS: dict[bytes, Callable[[Path], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    _check_count(name, "rows", rows, MAX_ROWS)
    _check_count(name, "columns", columns, MAX_COLUMNS)
    _check_count(name, "cells", rows * columns, MAX_CELLS)


def _check_count(name: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"{name} has {count:,} {what}; the limit is {limit:,}. Export the part that you need.")


def check_size(name: str, size: int) -> None:
    """Refuse content of too many bytes."""
    if size > MAX_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES / 2**30:g} GiB.")


def check_archive(path: Path) -> None:
    """Refuse a zip archive, as most workbooks are, that would unpack to too many bytes."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path.name, sum(member.file_size for member in archive.infolist()))


def unpacked_bytes(path: Path) -> bytes:
    """Read a file's content, and unpack it if it is compressed."""
    check_size(path.name, path.stat().st_size)
    content = path.read_bytes()
    for signature, unpacker in UNPACKERS.items():
        if content.startswith(signature):
            with unpacker(path) as stream:
                return _read_within_limit(path.name, stream)
    return content


def open_unpacked(path: Path) -> io.BufferedIOBase:
    """The content of a file on disk as a stream, unpacked if it is compressed."""
    with path.open("rb") as stream:
        start = stream.read(max(map(len, UNPACKERS)))
    for signature, unpacker in UNPACKERS.items():
        if start.startswith(signature):
            return unpacker(path)
    return path.open("rb")


def _read_within_limit(name: str, stream: io.BufferedIOBase) -> bytes:
    # Seeking unpacks without keeping anything, so an oversized file never reaches memory.
    size = stream.seek(MAX_BYTES + 1)
    check_size(name, size)
    stream.seek(0)
    return stream.read()
