"""The two ways in which a pair of columns is drawn: one against the other, and their Bland-Altman plot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.report import marks
from bacalc_bench.report.formats import number
from bacalc_bench.report.settings import TicksInView
from bacalc_bench.report.style import DASHES, INK, Page
from bacalc_bench.support.arrays import Floats

LINES = "The dashed line is identity, and the solid one the least-squares line with its 95% band."
# A difference below this is rounding noise, and is drawn as none.
SMALLEST_DIFFERENCE = 0.01


def scatter_pair(axes: Axes, x: Floats, y: Floats, colour: str, line: pd.DataFrame) -> None:
    """The people, the line of identity and the fitted `line`, on two axes of the same range."""
    marks.identity(axes)
    marks.fitted_line(axes, line)
    limits = marks.span(x, y)
    marks.cloud(axes, x, y, colour, (limits, limits))
    axes.yaxis.set_major_locator(TicksInView(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_locator(TicksInView(4, steps=[1, 2, 5, 10]))


def differences(
    page: Page, axes: Axes, first: Floats, second: Floats, colour: str, levels: Sequence[float], unit: str = "years"
) -> None:
    """A Bland-Altman plot. `levels` are the bias and the two limits of agreement."""
    with np.errstate(invalid="ignore"):
        mean = (first + second) / 2
        difference = first - second
    for level, dashes in zip(levels, ("-", DASHES[1], DASHES[1]), strict=True):
        axes.axhline(level, color=INK, linewidth=0.7, linestyle=dashes)
    low, high = marks.span(difference, np.array(levels), least=SMALLEST_DIFFERENCE)
    marks.cloud(axes, mean, difference, colour, (marks.span(mean), (low, high + 0.35 * (high - low))))
    bias, lower, upper = [number(float(level), 2) for level in levels]
    marks.corner(axes, f"Bias {bias}\n{lower} to {upper}")
    page.label(axes, f"Mean of the two ({unit})", f"Difference ({unit})")


def panels_in_a_row(panels: int) -> int:
    """Four where that fills the rows better than three."""
    return 4 if panels in (4, 7, 8) or panels > 9 else 3
