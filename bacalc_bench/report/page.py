"""A document as one HTML page, and as the files that go beside it."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import pandas as pd
from jinja2 import Environment, FileSystemLoader, Template

from bacalc_bench import __version__
from bacalc_bench.methods.entries import BUILT_IN
from bacalc_bench.report.cells import readable
from bacalc_bench.report.document import NOTES, Document, heading_of
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.latex import latex_table
from bacalc_bench.report.names import naming_of
from bacalc_bench.report.naming_tables import with_display_names
from bacalc_bench.report.section import Block, Picture, Prose, Table
from bacalc_bench.report.table_layout import PAPER_WIDTH, SCREEN_WIDTH, SCREEN_WIDTHS, parts_of
from bacalc_bench.report.terms import Glossary
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.progress import track
from bacalc_bench.support.words import counted

if TYPE_CHECKING:
    from bacalc_bench.report.style import Plate

Content: TypeAlias = pd.DataFrame | str | bytes
TEMPLATES = Path(__file__).with_name("templates")
MOST_ROWS = 400
MOST_RANKED = 20
# On a screen, whatever has more than this is folded: the reader opens it by a tick.
MOST_UNFOLDED_ROWS = 16
MOST_UNFOLDED_VERDICTS = 6
MOST_UNFOLDED_LISTINGS = 2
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


class Piece(NamedTuple):
    """A strip of a figure that fits one sheet: its width over its height, and its CSS object-position in per cent."""

    aspect: float
    position: float


@dataclass(frozen=True)
class Rendered:
    """One block: its kind, what the template needs to show it, the texts that may use terms, and its files."""

    kind: str
    shown: dict[str, object]
    texts: Sequence[str]
    files: dict[str, Content] = field(default_factory=dict)


def render(document: Document, exports: Exports) -> dict[str, Content]:
    """report.html, tables/ and figures/, by their paths."""
    files: dict[str, Content] = {f"tables/{name}.csv": table for name, table in document.tables.items()}
    # The glossary must meet the parts in the order of reading.
    glossary = _glossary(document)
    summary = _summary(document, glossary)
    findings = _findings(document, glossary)
    numbers: Counter[str] = Counter()
    sections = []
    for section in track(document.shown, "Writing the report", len(document.shown)):
        blocks = []
        for block in section.shown:
            rendered = _render_block(block, document.scores, exports)
            numbers[rendered.kind] += 1
            terms = glossary.new_in(rendered.texts)
            blocks.append({**rendered.shown, "kind": rendered.kind, "number": numbers[rendered.kind], "terms": terms})
            files |= rendered.files
        sections.append({"title": section.title, "counts": section.counts, "blocks": blocks})
    files["report.html"] = _template().render(document=document, **summary, findings=findings, sections=sections)
    return files


@cache
def _template() -> Template:
    templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals.update(version=__version__, screen_widths=SCREEN_WIDTHS)
    return templates.get_template("report.html")


def _glossary(document: Document) -> Glossary:
    if document.scores is None:
        namings = [entry.naming for entry in BUILT_IN]
    else:
        namings = [naming_of(score) for score in document.scores.values()]
    return Glossary(
        methods={naming.short: naming.meaning for naming in namings if naming},
        own_terms={term: meaning for section in document.sections for term, meaning in section.terms.items()},
    )


def _summary(document: Document, glossary: Glossary) -> dict[str, object]:
    """The first screen: an answer to each question, the ranking if it has two rows or more, and their terms."""
    answers = document.answers
    if not answers:
        return {}
    texts = [text for answer in answers for text in (answer.question, answer.text)]
    summary: dict[str, object] = {"answers": answers}
    if NOTES in document.verdicts:
        summary["notes"] = counted(len(document.verdicts[NOTES]), "note")
    if document.ranking:
        ranking = _render_table(document.ranking, document.scores, MOST_RANKED, "the tables below have")
        if ranking.shown["row_count"] != 1:
            summary["ranking"] = ranking.shown
            texts += ranking.texts
    return summary | {"summary_terms": glossary.new_in(texts)}


def _findings(document: Document, glossary: Glossary) -> list[dict[str, object]]:
    """Every question's verdicts, but for those that the first screen has word for word."""
    said = {(answer.question, answer.text) for answer in document.answers}
    findings = []
    for question, all_verdicts in document.verdicts.items():
        heading = heading_of(all_verdicts)
        verdicts = [verdict for verdict in all_verdicts if (heading, verdict.text) not in said]
        if not verdicts:
            continue
        # A warning is never folded away.
        is_notes = question == NOTES
        has_warning = is_notes or any(verdict.tone == "bad" for verdict in verdicts)
        is_long = len(verdicts) > MOST_UNFOLDED_VERDICTS and not has_warning
        terms = glossary.new_in(verdict.text for verdict in verdicts)
        findings.append(
            {"question": heading, "verdicts": verdicts, "is_notes": is_notes, "is_long": is_long, "terms": terms}
        )
    return findings


def _render_block(block: Block, scores: Scores | None, exports: Exports) -> Rendered:
    if isinstance(block, Prose):
        is_long = block.verbatim and len(block.paragraphs) > MOST_UNFOLDED_LISTINGS
        return Rendered("prose", {**vars(block), "is_long": is_long}, texts=[] if block.verbatim else block.paragraphs)
    if isinstance(block, Table):
        return _render_table(block, scores, MOST_ROWS, f"tables/{block.name}.csv has")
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
    shown: dict[str, object] = {
        "name": picture.name,
        "image": base64.b64encode(svg).decode(),
        "pieces": _pieces(plate),
        "caption": plate.caption,
        "alt": picture.description,
    }
    return Rendered("figure", shown, [plate.caption], files)


def _pieces(plate: "Plate") -> list[Piece]:
    """A figure that is taller than a sheet is shown in strips, since shrinking it would make its text too small."""
    width, height = plate.get_size_inches()
    if not plate.sheet_breaks:
        return [Piece(width / height, 0)]
    pieces = []
    for top, bottom in pairwise([0, *plate.sheet_breaks, height]):
        hidden = height - (bottom - top)
        pieces.append(Piece(width / (bottom - top), 100 * top / hidden))
    return pieces


def _saved(plate: "Plate", format: str) -> bytes:
    buffer = io.BytesIO()
    plate.savefig(buffer, format=format, **SAVE_OPTIONS[format])
    return buffer.getvalue()


def _render_table(table: Table, scores: Scores | None, most_rows: int, where_all_are: str) -> Rendered:
    note = table.note
    if "weighted" in table.data:
        note += f" {weighting(table.data)}"
    named = with_display_names(table, scores)
    note += named.note
    shaped = table.shape(named.data) if table.shape else named.data
    if len(shaped) > most_rows:
        note += f" The first {most_rows} of {len(shaped):,} rows; {where_all_are} them all."
    text = readable(shaped.head(most_rows), table.columns, table.hide)
    parts = parts_of(text, SCREEN_WIDTH)
    fits_paper = all(part.width <= PAPER_WIDTH for part in parts)
    shown: dict[str, object] = {
        "name": table.name,
        "title": table.title,
        "note": note,
        "flagged": table.flagged,
        "parts": parts,
        "parts_on_paper": [] if fits_paper else parts_of(text, PAPER_WIDTH),
        "row_count": len(text),
        "is_long": len(text) > MOST_UNFOLDED_ROWS and table.flagged is None,
    }
    words = [cell for part in parts for column in part.columns if column.kind != "number" for cell in set(column.cells)]
    files: dict[str, Content] = {f"tables/{table.name}.tex": latex_table(text, f"{table.title}. {note}")}
    return Rendered("table", shown, [table.title, note, *text.columns, *words], files)
