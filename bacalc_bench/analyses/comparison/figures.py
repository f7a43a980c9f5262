"""The figure of two columns' agreement."""

import pandas as pd

from bacalc_bench.analyses.comparison.computation import TwoColumns
from bacalc_bench.report import marks
from bacalc_bench.report.pair_plots import LINES, differences, scatter_pair
from bacalc_bench.report.style import COLOURS, Page, Plate, figure


@figure
def two_columns(pair: TwoColumns, width: str = "double") -> Plate:
    """One column against another, and their Bland-Altman plot.

    Parameters
    ----------
    pair : TwoColumns
        The columns with their names, from ``TwoColumns.of``.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate
        A matplotlib Figure with its `caption` and `source` data.

    Examples
    --------
    >>> from bacalc_bench import figures, load_cohort
    >>> from bacalc_bench.analyses.comparison.computation import TwoColumns
    >>> people = load_cohort("demo")
    >>> pair = TwoColumns.of(("true age", "age"), people["true_age"].to_numpy(), people["age"].to_numpy())
    >>> figures.two_columns(pair).savefig("two_columns.pdf")
    """
    estimates = pair.statistics["estimate"]
    titles = ["", f"{pair.first_name} minus {pair.second_name}"]
    labels = [(f"{pair.second_name} ({pair.unit})", f"{pair.first_name} ({pair.unit})")]
    page = Page(width, titles, columns=2, square=True, axis_labels=labels)
    scatter_panel, difference_panel = page.axes
    colour = COLOURS[0]

    scatter_pair(scatter_panel, x=pair.second, y=pair.first, colour=colour, line=pair.line)
    marks.corner(scatter_panel, f"r = {estimates['pearson']:.4f}")

    levels = [estimates["bias"], estimates["lower_limit"], estimates["upper_limit"]]
    differences(page, difference_panel, pair.first, pair.second, colour, levels, pair.unit)

    caption = (
        f"The two columns (n = {int(estimates['n']):,}). {LINES} The Bland-Altman plot has the bias (solid) and"
        " the 95% limits of agreement (dashed)."
    )
    return page.plate.described(caption, pd.DataFrame({"first": pair.first, "second": pair.second}))
