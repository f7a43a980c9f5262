"""One style for all figures, and a page laid out in inches.

Margins are worked out here, from the labels' measured widths, because matplotlib's layout engines draw every
figure twice and would double the time of a report.
"""

import logging
import math
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, wraps
from string import ascii_uppercase
from typing import Any, ParamSpec

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.typing import LineStyleType

from bacalc_bench.report.lettering import abridged, break_lines, inches
from bacalc_bench.report.settings import TicksInView, matplotlib_settings
from bacalc_bench.support.errors import InputError

INK = "#1a1a1a"
FAINT = "#8c8c8c"
# Paul Tol's muted scheme, darkest first. Markers and dashes tell the methods apart in greyscale.
COLOURS = [
    "#332288",
    "#117733",
    "#CC6677",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
    "#6699CC",
    "#997700",
    "#004488",
    "#BB5566",
    "#555555",
]
MARKERS = "osD^vPX<>p*h"
DASHES: list[LineStyleType] = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2, 2))]
LONGEST_TEXT = 300

# All lengths are in inches. The widths are those of one and two columns of a journal: 89 and 183 mm.
WIDTHS = {"single": 89 / 25.4, "double": 183 / 25.4}
LINE = 0.118  # The height of a line of text.
KEY_LINE = 0.155
X_AXIS_HEIGHT = 0.48
X_TICKS_HEIGHT = 0.2
TALLEST_PANEL = 2.3
LARGEST_SQUARE = 2.8
X_TICK_SPACING = 0.42
# The tallest figure that a journal's page or a sheet of paper holds: 235 mm.
SHEET_HEIGHT = 9.25
MOST_LABEL_LINES = 3
# The margin that holds a y axis's ticks and one line of its label.
Y_AXIS_WIDTH = 0.52

Arguments = ParamSpec("Arguments")
# Keyword arguments for a matplotlib line, such as its colour.
LineOptions = dict[str, Any]
# matplotlib's settings are global, and the app draws for several tabs at once.
_drawing = threading.RLock()
logging.getLogger("fontTools").setLevel(logging.ERROR)


@contextmanager
def styled() -> Iterator[None]:
    """Apply the house style to what is drawn inside, and restore the user's own settings afterwards."""
    with _drawing, mpl.rc_context(matplotlib_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class Plate(Figure):
    """A matplotlib figure with its caption and source data.

    Saving it keeps the text editable and embeds the fonts.

    Attributes
    ----------
    caption : str
        What the figure shows, and of how many people.
    source : pandas.DataFrame
        The numbers behind the figure, which journals ask for as source data.
    sheet_breaks : tuple of float
        If it is taller than a page: the inches from its top at which it can be cut between rows of panels.

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["kdm"]))
    >>> plate = figures.against_age(results, width="single")
    >>> print(plate.caption)  # doctest: +ELLIPSIS
    Each method's score against chronological age (n = ...
    >>> list(plate.source.columns)
    ['age', 'kdm']
    >>> plate.savefig("against_age.pdf")  # doctest: +SKIP
    """

    caption: str
    source: pd.DataFrame
    sheet_breaks: tuple[float, ...] = ()

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Save the figure in the house style. The arguments are those of matplotlib's `Figure.savefig`."""
        with styled():
            super().savefig(*arguments, **options)

    def described(self, caption: str, source: pd.DataFrame) -> "Plate":
        """Attach the caption and the source data, and return the plate."""
        self.caption = caption
        self.source = source
        return self


def figure(draw: Callable[Arguments, Plate]) -> Callable[Arguments, Plate]:
    """Mark a public figure function, so that it draws in the house style."""

    @wraps(draw)
    def in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Plate:
        with styled():
            return draw(*arguments, **options)

    return in_style


def look(name: str, names: Iterable[str]) -> LineOptions:
    """Return a method's colour, marker and dashes, from its place among the study's methods."""
    place = list(names).index(name)
    return {
        "color": COLOURS[place % len(COLOURS)],
        # When the colours start again, each gets another marker.
        "marker": MARKERS[(place + place // len(COLOURS)) % len(MARKERS)],
        "linestyle": DASHES[place % len(DASHES)],
    }


@lru_cache(maxsize=4096)
def fit(text: str, room: float, lines: int = 2) -> str:
    """Break text to fit `room` inches. What does not fit is cut from the middle, since names differ at the end."""
    text = " ".join(text.split())
    for kept in range(min(len(text), LONGEST_TEXT), 0, -1):
        broken = break_lines(abridged(text, kept), room, most_lines=lines)
        if broken is not None:
            return "\n".join(broken)
    return ""


def row_labels(names: Iterable[str], width: str, lines: int = 1) -> tuple[list[str], float]:
    """Return labels of at most so many lines for the rows of a panel, and the inches that they need to its left."""
    longest_allowed = 2.4 if width == "double" else 1.55
    labels = [fit(name, longest_allowed, lines) for name in names]
    longest = max(inches(label) for label in labels)
    return labels, max(longest + 0.12, 0.3)


class Page:
    """A grid of lettered panels. All lengths are in inches.

    Parameters
    ----------
    width : {"single", "double"}
        The figure's width, in columns of a journal.
    titles : sequence of str
        One title for each panel.
    columns : int
        The most panels in a row at double width. At single width there are half as many.
    height : float, optional
        The height of each panel. By default, panels are nearly square. A row is never taller than a sheet.
    left : float
        The margin for the axis labels to the left of each panel.
    first_left : float, optional
        That margin in the first column, if it is to be wider.
    below : float
        Further space beneath each panel's x axis.
    right : float
        The margin to the right of each panel.
    key : sequence of (str, dict)
        The label and the line options of each entry of a legend on top.
    square : bool
        Make each panel exactly as high as it is wide.
    axis_labels : sequence of (str, str), optional
        Each panel's x and y label, if they are long. The margins then grow to hold them.
    compact : bool
        Leave room for an x label only beneath the last row, and make the panels low enough for all to fit a sheet.

    Attributes
    ----------
    plate : Plate
        The figure.
    axes : list of matplotlib.axes.Axes
        The panels, row by row.
    room, height : float
        The width and the height of each panel.
    columns : int
        The number of panels in a row.
    """

    room: float
    height: float
    _x_lines: int
    _y_lines: int

    def __init__(
        self,
        width: str,
        titles: Sequence[str],
        columns: int = 3,
        height: float | None = None,
        left: float = Y_AXIS_WIDTH,
        first_left: float | None = None,
        below: float = 0.0,
        right: float = 0.18,
        key: Sequence[tuple[str, LineOptions]] = (),
        square: bool = False,
        axis_labels: Sequence[tuple[str, str]] = (),
        compact: bool = False,
    ) -> None:
        if width not in WIDTHS:
            raise InputError(f"width must be single or double, not '{width}'.")
        if width == "single":
            columns = math.ceil(columns / 2)
        page_width = WIDTHS[width]
        self.columns = max(1, min(len(titles), columns))
        further_first = 0.0 if first_left is None else first_left - left
        column_width = (page_width - further_first) / self.columns
        self._size_panels(column_width - left - right, height, square, axis_labels)
        left += LINE * (self._y_lines - 1)
        # Square panels may not fill their columns, and then stand in the middle.
        spare = column_width - left - right - self.room

        titles = [fit(title, self.room + spare / 2 + right - 0.02, lines=3) for title in titles]
        title_lines = max(title.count("\n") + 1 for title in titles)
        title_height = LINE * title_lines + 0.1
        legend = _Key(key, page_width)
        rows = math.ceil(len(titles) / self.columns)
        x_axis_height = X_AXIS_HEIGHT + LINE * (self._x_lines - 2)
        foot = x_axis_height - X_TICKS_HEIGHT if compact else 0.0
        around_panel = title_height + x_axis_height - foot + below
        for_rows = SHEET_HEIGHT - legend.height - foot
        self.height = min(self.height, for_rows / (rows if compact else 1) - around_panel)
        row_height = self.height + around_panel
        page_height = legend.height + rows * row_height + foot

        self.plate = Plate(figsize=(page_width, page_height), dpi=100)
        # Rounding must not lose a row that just fits.
        rows_on_a_sheet = int(for_rows / row_height + 1e-9)
        first_rows = range(rows_on_a_sheet, rows, rows_on_a_sheet)
        self.plate.sheet_breaks = tuple(legend.height + row * row_height for row in first_rows)
        self.axes: list[Axes] = []
        for place, title in enumerate(titles):
            row, column = divmod(place, self.columns)
            panel_left = further_first + left + spare / 2 + column * column_width
            panel_top = page_height - legend.height - row * row_height - title_height
            self.axes.append(self._add_panel(title, panel_left, panel_top))
            if len(titles) > 1:
                self._add_letter(place, panel_left, panel_top)
        for axes, (x, y) in zip(self.axes, axis_labels, strict=False):
            self.label(axes, x, y)
        legend.add_to(self.plate)

    def _size_panels(
        self, room: float, height: float | None, square: bool, axis_labels: Sequence[tuple[str, str]]
    ) -> None:
        """Settle the panels' size, and the lines of their labels. Each further line of a y label narrows them."""
        for lines in range(1, MOST_LABEL_LINES + 1):
            self._y_lines = lines
            self.room = room - LINE * (self._y_lines - 1)
            self.height = height or min(0.9 * self.room, TALLEST_PANEL)
            if square:
                self.room = min(self.room, LARGEST_SQUARE)
                self.height = self.room
            if all(break_lines(y, self._y_room, self._y_lines) is not None for _, y in axis_labels):
                break
        fit_two_lines = all(break_lines(x, self._x_room, most_lines=2) is not None for x, _ in axis_labels)
        self._x_lines = 2 if fit_two_lines else MOST_LABEL_LINES

    @property
    def _x_room(self) -> float:
        return self.room + 0.24

    @property
    def _y_room(self) -> float:
        return self.height + 0.4

    def label(self, axes: Axes, x: str = "", y: str = "") -> None:
        """Label a panel's axes. The labels have fixed places, which spares matplotlib from measuring every tick."""
        axes.set_xlabel(fit(x, self._x_room, self._x_lines))
        axes.xaxis.set_label_coords(0.5, -0.19 / self.height)
        axes.set_ylabel(fit(y, self._y_room, self._y_lines))
        axes.yaxis.set_label_coords(-0.37 / self.room, 0.5)

    def _add_panel(self, title: str, left: float, top: float) -> Axes:
        """Add a panel whose top left corner lies this far from the page's bottom left corner."""
        page_width, page_height = self.plate.get_size_inches()
        bottom = top - self.height
        box = (left / page_width, bottom / page_height, self.room / page_width, self.height / page_height)
        axes = self.plate.add_axes(box)
        axes.set_title(title, loc="left", y=1.0, pad=4)
        round_steps = [1, 2, 2.5, 5, 10]
        x_intervals = max(2, min(5, int(self.room / X_TICK_SPACING)))
        axes.xaxis.set_major_locator(TicksInView(x_intervals, steps=round_steps))
        axes.yaxis.set_major_locator(TicksInView(5, steps=round_steps, min_n_ticks=3))
        return axes

    def _add_letter(self, place: int, left: float, top: float) -> None:
        """Letter a panel beside its top left corner: A to Z, then AA, BB and so on."""
        page_width, page_height = self.plate.get_size_inches()
        repeats, position = divmod(place, len(ascii_uppercase))
        letter = ascii_uppercase[position] * (repeats + 1)
        x = (left - 0.07) / page_width
        y = (top + 0.055) / page_height
        self.plate.text(x, y, letter, weight="bold", size=8, ha="right")


class _Key:
    """The legend on top of a page, and the height that it takes."""

    def __init__(self, entries: Sequence[tuple[str, LineOptions]], page_width: float) -> None:
        self.labels = [fit(label, min(page_width - 0.55, 3.05), lines=1) for label, _ in entries]
        self.handles = [Line2D([], [], **options) for _, options in entries]
        longest_label = max((inches(label) for label in self.labels), default=0)
        entry_width = longest_label + 0.5
        self.columns = max(1, int(page_width / entry_width))
        self.height = 0.0
        if entries:
            self.height = math.ceil(len(entries) / self.columns) * KEY_LINE + 0.06

    def add_to(self, plate: Plate) -> None:
        """Draw the legend, if it has entries."""
        if self.labels:
            plate.legend(
                self.handles, self.labels, loc="upper center", ncols=self.columns, borderaxespad=0.1, handlelength=2.6
            )
