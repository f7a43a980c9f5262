"""The marks that several figures share."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgb
from matplotlib.image import AxesImage
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, ScalarFormatter
from numpy.typing import NDArray

from bacalc_bench.report.style import FAINT, INK, LineOptions, Page
from bacalc_bench.support.arrays import Floats, Integers

Limits = tuple[float, float]

# More people than this are drawn as a density.
POINTS_UP_TO = 1000
# The cells along each side of a density: fewer up to this many people, or most cells would be empty.
COARSE_UP_TO = 10_000
COARSE_CELLS = 60
FINE_CELLS = 90
# For SVG, an image is enlarged to about this many pixels along each side.
RASTER_PIXELS = 300
# How far above and below its row each of two estimates stands.
PAIR_OFFSET = 0.17
# The inches that a log axis needs for each step between ticks.
LOG_TICK_SPACING = 0.3
CLOUD_NOTE = "Shade shows how many people lie at a place, on a log scale."


def span(*columns: Floats, least: float = 1e-3) -> Limits:
    """Return axis limits that hold every finite value.

    The margin on each side is at least `least`, so that rounding noise never fills the panel.
    """
    low = np.inf
    high = -np.inf
    for column in columns:
        finite = column[np.isfinite(column)]
        low = min(low, finite.min(initial=np.inf))
        high = max(high, finite.max(initial=-np.inf))
    if low > high:
        return -1.0, 1.0
    margin = max(0.04 * (high - low), least)
    return float(low - margin), float(high + margin)


def cloud(axes: Axes, x: Floats, y: Floats, colour: str, limits: tuple[Limits, ...] | None = None) -> None:
    """Draw points where they are few, and their density where they would hide one another.

    `limits` are those of x and of y. By default they hold every point.
    """
    both_finite = np.isfinite(x) & np.isfinite(y)
    x = x[both_finite]
    y = y[both_finite]
    if limits is None:
        limits = (span(x), span(y))
    x_limits, y_limits = limits
    if len(x) <= POINTS_UP_TO:
        size = 2 if len(x) > 50 else 3
        axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.6, rasterized=True)
    else:
        _density(axes, x, y, colour, x_limits, y_limits)
    axes.set_xlim(x_limits)
    axes.set_ylim(y_limits)


def _density(axes: Axes, x: Floats, y: Floats, colour: str, x_limits: Limits, y_limits: Limits) -> None:
    """Shade a grid of cells by the number of people in each."""
    rows = FINE_CELLS if len(x) > COARSE_UP_TO else COARSE_CELLS
    columns = rows
    if (x[:500] % 1 == 0).all():
        # Whole years need cells of whole years, or the cloud would be striped.
        cell_width = np.ceil((x_limits[1] - x_limits[0]) / columns)
        columns = int(np.ceil((x.max() - x.min() + 1) / cell_width))
        left = x.min() - 0.5
        x_limits = (left, left + columns * cell_width)
    # This is several times as fast as np.histogram2d.
    cell = _cell_numbers(y, y_limits, rows) * columns + _cell_numbers(x, x_limits, columns)
    counts = np.bincount(cell, minlength=rows * columns).reshape(rows, columns)
    raster(axes, _shades(counts, colour), extent=(*x_limits, *y_limits))


def _cell_numbers(values: Floats, limits: Limits, cells: int) -> Integers:
    """Divide the limits into equal cells, and return each value's cell. Values beyond go in the outer cells."""
    low, high = limits
    numbers = ((values - low) / (high - low) * cells).astype(int)
    return np.clip(numbers, 0, cells - 1)


def _shades(counts: Integers, colour: str) -> NDArray[np.uint8]:
    """Turn counts into an RGB image: white for nobody, a tint for one person, and the full colour for the most."""
    largest = max(int(counts.max()), 2)
    depth = 0.25 + 0.75 * np.log(np.maximum(counts, 1)) / np.log(largest)
    depth[counts == 0] = 0
    full_ink = 1 - np.array(to_rgb(colour))
    ink = depth[:, :, np.newaxis] * full_ink
    return (255 * (1 - ink)).astype(np.uint8)


class _Cells(AxesImage):
    """An image that is drawn at the file's resolution, but in SVG at its own, which keeps a page small and quick."""

    def draw(self, renderer: RendererBase) -> None:
        is_svg = self.figure.canvas.get_default_filetype() == "svg"
        self.set_interpolation("none" if is_svg else "nearest")
        super().draw(renderer)


def raster(
    axes: Axes,
    image: Floats | NDArray[np.uint8],
    extent: tuple[float, float, float, float],
    cmap: str | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
) -> AxesImage:
    """Draw an image whose cells stay crisp, even in viewers that smooth what they enlarge.

    `extent` is its left, right, bottom and top. The other arguments are those of matplotlib's `imshow`.
    """
    rows, columns = image.shape[:2]
    wider = image.repeat(max(1, RASTER_PIXELS // columns), axis=1)
    enlarged = wider.repeat(max(1, RASTER_PIXELS // rows), axis=0)
    cells = _Cells(axes, cmap=cmap, origin="lower")
    cells.set_data(enlarged)
    cells.set_clim(vmin, vmax)
    cells.autoscale_None()
    cells.set_extent(extent)
    return axes.add_image(cells)


def identity(axes: Axes) -> None:
    """Draw the line y = x."""
    axes.axline((0, 0), slope=1, color=FAINT, linestyle=(0, (4, 2)), linewidth=0.8)


def fitted_line(axes: Axes, line: pd.DataFrame) -> None:
    """Draw a regression line with its band, from the columns x, fitted, fitted_low and fitted_high."""
    x = line["x"].to_numpy()
    low = line["fitted_low"].to_numpy()
    high = line["fitted_high"].to_numpy()
    axes.fill_between(x, low, high, color=INK, alpha=0.25, linewidth=0)
    axes.plot(x, line["fitted"].to_numpy(), color=INK, linewidth=0.8)


def corner(axes: Axes, text: str) -> None:
    """Write in the panel's top left corner."""
    box = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}
    axes.text(0.04, 0.97, text, transform=axes.transAxes, va="top", bbox=box)


def outline(axes: Axes, values: Floats, limits: Limits, style: LineOptions) -> None:
    """Draw a histogram as a line, in per cent of people for each unit of the axis."""
    values = values[np.isfinite(values)]
    bins = 60 if len(values) > 5000 else 25
    counts, edges = np.histogram(values, bins=bins, range=limits)
    per_cent = 100 * counts / max(len(values), 1)
    bin_width = edges[1] - edges[0]
    midpoints = (edges[1:] + edges[:-1]) / 2
    axes.plot(midpoints, per_cent / bin_width, color=style["color"], linestyle=style["linestyle"])


def intervals(axes: Axes, rows: Floats | Integers, values: Floats, style: LineOptions, hollow: bool = False) -> None:
    """Draw estimates with their intervals at the heights `rows`. `values` has an estimate, low and high for each."""
    estimates, lows, highs = np.asarray(values, dtype=float).reshape(-1, 3).T
    colour = style["color"]
    # All the intervals are one line, which a missing value interrupts after each.
    interruptions = np.full(len(estimates), np.nan)
    ends = np.column_stack([lows, highs, interruptions]).ravel()
    axes.plot(ends, np.repeat(rows, 3), color=colour, linewidth=0.9)
    face = "white" if hollow else colour
    axes.plot(estimates, rows, style["marker"], color=colour, markerfacecolor=face, markeredgewidth=0.8)


def rows_axis(page: Page, labels: Sequence[str], null: float | None = None) -> None:
    """Name the rows in the first column of panels, the first on top. A vertical line marks the value `null`."""
    for place, axes in enumerate(page.axes):
        # Ticks are styled before there are many of them, which is faster.
        axes.tick_params(axis="y", length=0)
        if place % page.columns == 0:
            axes.set_yticks(range(len(labels)), labels)
        else:
            axes.set_yticks([])
        axes.set_ylim(len(labels) - 0.5, -0.5)
        if null is not None:
            axes.axvline(null, color=FAINT, linewidth=0.6, zorder=0)


def with_interval(table: pd.DataFrame, column: str) -> Floats:
    """Return a column with its lower and upper limits, in the form that `intervals` takes."""
    return table[[column, f"{column}_low", f"{column}_high"]].to_numpy(float)


def people_counted(counts: Collection[float]) -> str:
    """Give the number of people for a caption, as a range if it varies."""
    fewest = int(min(counts))
    most = int(max(counts))
    if fewest == most:
        return f"n = {fewest:,}"
    return f"n = {fewest:,} to {most:,}"


def filled_and_hollow_key(filled: str, hollow: str) -> list[tuple[str, LineOptions]]:
    """The legend of a figure whose rows have two estimates each, `PAIR_OFFSET` above and below."""
    return [
        (filled, {"color": INK, "marker": "o", "markerfacecolor": INK}),
        (hollow, {"color": INK, "marker": "o", "markerfacecolor": "white"}),
    ]


def ratio_axis(axes: Axes, which: str, ratios: Floats) -> None:
    """Give an axis a log scale that holds 1, and that no absurd interval can stretch."""
    log_axis(axes, which, np.append(np.clip(ratios, 0.01, 100), 1))


def log_axis(axes: Axes, which: str, values: Floats) -> None:
    """Give the axis "x" or "y" a log scale that holds the values, with ticks in plain numbers."""
    low, high = np.exp(span(np.log(values), least=0.02))
    # The limits come first, or the change of scale would try to hold every interval, however absurd.
    if which == "x":
        axes.set(xlim=(low, high), xscale="log")
    else:
        axes.set(ylim=(low, high), yscale="log")
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_minor_locator(NullLocator())
    ratio = high / low
    steps = 5
    if which == "x":
        inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
        steps = int(np.clip(inches / LOG_TICK_SPACING, 2, 5))
    if ratio < 4:
        # So short a range holds too few powers of two.
        axis.set_major_locator(MaxNLocator(steps, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(ScalarFormatter())
    else:
        axis.set_major_locator(LogLocator(base=2 if ratio < 40 else 10, numticks=steps + 1))
        axis.set_major_formatter("{x:g}")
