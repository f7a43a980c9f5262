"""The matrix of every pair of measures."""

from itertools import combinations

import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.replications.bioage_tables.correlations import Correlations
from bacalc_bench.report import marks
from bacalc_bench.report.style import Page, Plate, figure, fit, look


@figure
def correlation_matrix(correlations: Correlations, width: str = "double") -> Plate:
    """Every pair of measures: the people, and Pearson's r."""
    measures = correlations.measures
    size = len(measures)
    is_wide = width == "double"
    page = Page(width, [""], height=5.6 if is_wide else 2.9, left=0.45, below=-0.1)
    page.axes[0].set_axis_off()
    for place, measure in enumerate(measures):
        name = fit(measure.display_name, page.room / size * 0.95, lines=3)
        _write_in_cell(page, size, row=place, column=place, text=f"{name}\n({measure.score.unit})")

    pearson = correlations.table.set_index(["first", "second"])["pearson"]
    for earlier, later in combinations(range(size), 2):
        across = measures[earlier]
        up = measures[later]
        r = pearson[across.label, up.label]
        shade = {"facecolor": str(1 - 0.35 * abs(r)), "linewidth": 0, "pad": 5 if is_wide else 3}
        _write_in_cell(page, size, row=earlier, column=later, text=f"{r:.2f}", box=shade)

        axes = _panel_in_cell(page, size, row=later, column=earlier)
        colour = look(up.score.name, correlations.methods)["color"]
        marks.cloud(axes, across.values, up.values, colour, limits=(marks.span(across.values), marks.span(up.values)))
        axes.locator_params(nbins=3 if is_wide else 2, prune="both")
        axes.tick_params(labelleft=earlier == 0, labelbottom=later == size - 1)
        axes.tick_params(axis="x", labelrotation=0 if is_wide else 90)

    caption = (
        f"Accelerations and HD, pair by pair ({marks.people_counted(correlations.table['n'])}): the people below the"
        " diagonal, and Pearson's r above it."
    )
    source = pd.DataFrame({measure.label: measure.values for measure in measures}, copy=False)
    return page.plate.described(caption, source)


def _write_in_cell(
    page: Page, size: int, row: int, column: int, text: str, box: dict[str, object] | None = None
) -> None:
    """Write in the middle of one cell of a matrix that has `size` rows and columns."""
    side = 1 / size
    page.axes[0].text((column + 0.5) * side, 1 - (row + 0.5) * side, text, ha="center", va="center", bbox=box)


def _panel_in_cell(page: Page, size: int, row: int, column: int) -> Axes:
    """Add a panel that nearly fills one cell."""
    matrix = page.axes[0].get_position()
    cell_width = matrix.width / size
    cell_height = matrix.height / size
    left = matrix.x0 + cell_width * column
    bottom = matrix.y1 - cell_height * (row + 1)
    return page.plate.add_axes((left, bottom, cell_width * 0.9, cell_height * 0.92))
