"""A document as one HTML page, and as the files that go beside it."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from bacalc_bench import __version__
from bacalc_bench.report.cells import is_numeric, readable
from bacalc_bench.report.document import Document
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.latex import latex_table
from bacalc_bench.report.section import Block, Picture, Prose, Table
from bacalc_bench.support.progress import track

if TYPE_CHECKING:
    from bacalc_bench.report.style import Plate

Content: TypeAlias = pd.DataFrame | str | bytes
TEMPLATES = Path(__file__).with_name("templates")
MOST_ROWS = 400
# In a table wider than this, each interval goes beneath its estimate.
WIDE_CHARACTERS = 135
# The space around a cell, in characters.
PADDING = 2
LONGEST_UNWRAPPED_CELL = 45
# Without dates, the same results give the same bytes.
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}


class Exports(NamedTuple):
    """The formats in which figures are exported with their source data, and how wide they are then."""

    formats: Sequence[str] = ()
    width: str = "double"


@dataclass(frozen=True)
class Rendered:
    """One block: its kind, what the template needs to show it, and its files."""

    kind: str
    shown: dict[str, object]
    files: dict[str, Content] = field(default_factory=dict)


def render(document: Document, exports: Exports) -> dict[str, Content]:
    """report.html, tables/ and figures/, by their paths."""
    files: dict[str, Content] = {f"tables/{name}.csv": table for name, table in document.tables.items()}
    numbers: Counter[str] = Counter()
    sections = []
    for section in track(document.shown, "Writing the report", len(document.shown)):
        blocks = []
        for block in section.shown:
            rendered = _render_block(block, exports)
            numbers[rendered.kind] += 1
            blocks.append({**rendered.shown, "kind": rendered.kind, "number": numbers[rendered.kind]})
            files |= rendered.files
        sections.append({"title": section.title, "counts": section.counts, "blocks": blocks})
    templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = templates.get_template("report.html")
    files["report.html"] = page.render(document=document, sections=sections, version=__version__)
    return files


def _render_block(block: Block, exports: Exports) -> Rendered:
    if isinstance(block, Prose):
        return Rendered("prose", vars(block))
    if isinstance(block, Table):
        return _render_table(block)
    return _render_figure(block, exports)


def _render_figure(picture: Picture, exports: Exports) -> Rendered:
    plate = picture.draw(picture.subject, "double")
    svg = _saved(plate, "svg")
    exported = plate if exports.width == "double" else picture.draw(picture.subject, exports.width)
    stem = f"figures/{picture.name}"
    files: dict[str, Content] = {f"{stem}.txt": plate.caption + "\n"}
    for format in exports.formats or ["svg"]:
        is_the_pages_own = format == "svg" and exported is plate
        files[f"{stem}.{format}"] = svg if is_the_pages_own else _saved(exported, format)
    if exports.formats:
        files[f"{stem}.csv"] = plate.source
    image = base64.b64encode(svg).decode()
    return Rendered(
        "figure", {"name": picture.name, "image": image, "caption": plate.caption, "alt": picture.description}, files
    )


def _saved(plate: "Plate", format: str) -> bytes:
    buffer = io.BytesIO()
    plate.savefig(buffer, format=format, **SAVE_OPTIONS[format])
    return buffer.getvalue()


def _render_table(table: Table) -> Rendered:
    note = table.note
    if "weighted" in table.data:
        note += f" {weighting(table.data)}"
    shaped = table.shape(table.data) if table.shape else table.data
    if len(shaped) > MOST_ROWS:
        note += f" The first {MOST_ROWS} of {len(shaped):,} rows; tables/{table.name}.csv has them all."
    text = readable(shaped.head(MOST_ROWS), table.columns, table.hide)
    files: dict[str, Content] = {f"tables/{table.name}.tex": latex_table(text, f"{table.title}. {note}")}
    if _width(text) > WIDE_CHARACTERS:
        text = text.replace(r"(\d) \(", "\\1\n(", regex=True)
    shown: dict[str, object] = {
        "name": table.name,
        "title": table.title,
        "note": note,
        "flagged": table.flagged,
        "headings": list(text.columns),
        "rows": text.to_numpy().tolist(),
        "classes": [_css_class(column) for _, column in text.items()],
    }
    return Rendered("table", shown, files)


def _width(text: pd.DataFrame) -> int:
    """A table's least width in characters. Headings may break between their words, and cells do not."""
    return sum(max(map(len, [*column, *str(heading).split()])) + PADDING for heading, column in text.items())


def _css_class(cells: pd.Series) -> str:
    if is_numeric(cells):
        return "number"
    longest = max(len(line) for cell in cells for line in cell.split("\n"))
    return "short" if longest <= LONGEST_UNWRAPPED_CELL else "long"
