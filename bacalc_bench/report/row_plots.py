"""The page of a figure that has a row for each method, and panels of estimates beside one another."""

from collections.abc import Sequence

from bacalc_bench.report import marks
from bacalc_bench.report.identical import SharedRow
from bacalc_bench.report.style import LINE, LineOptions, Page, row_labels

ROW_HEIGHT = 0.24
MOST_LINES = 3
# The inches that the rows may take, so that they fit a page with their titles, legend and axis.
ALL_ROWS = 7.9


def page_of_methods(
    rows: Sequence[SharedRow], width: str, titles: Sequence[str], key: Sequence[tuple[str, LineOptions]] = ()
) -> Page:
    """A page whose rows are named. In a single column the panels stand one above the other, while that fits."""
    lines = max(1, min(MOST_LINES, int(ALL_ROWS / len(rows) / LINE)))
    labels, room = row_labels([row.label for row in rows], width, lines)
    most_lines = max(label.count("\n") + 1 for label in labels)
    height = max(ROW_HEIGHT, LINE * most_lines + 0.03) * len(rows) + 0.1
    is_crowded = width == "single" and len(titles) * (height + 0.4) > ALL_ROWS
    if is_crowded:
        page = Page(width, titles, columns=4, height=height, left=0.2, first_left=room, right=0.14, key=key)
    else:
        page = Page(width, titles, columns=2, height=height, left=0.35, first_left=room, right=0.2, key=key)
    marks.rows_axis(page, labels)
    return page
