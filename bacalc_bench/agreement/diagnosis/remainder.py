"""The pattern of what the causes leave: which rows it concerns, and what it goes with."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.naming.wording import figure
from bacalc_bench.agreement.diagnosis.parts import spread
from bacalc_bench.agreement.diagnosis.reading.least_squares import Projection
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.methods.formula import AGE
from bacalc_bench.support.arrays import Floats, Integers, Mask, correlation
from bacalc_bench.support.words import counted, listed

MOST_ROWS = 5000
# A correlation is named only if it reaches the first number, and lies the second many standard errors from 0.
SMALLEST_CORRELATION = 0.1
STANDARD_ERRORS = 4
VARIABLES_NAMED = 3
# A rule describes some rows if it covers this share of them, with at least so many at each end that it names.
NEARLY_ALL = 0.8
FEWEST_AT_AN_END = 3


def describe_rest(case: Case, explanation: Explanation) -> tuple[list[str], pd.DataFrame]:
    """Sentences on the values that are not accounted for, and the table of what their difference goes with."""
    column = case.target.column
    scores = explanation.scores
    unit = "years" if case.model.in_years else "SD"
    is_left = differs(column, scores, explanation.slack)
    both = np.isfinite(column) & np.isfinite(scores)
    sentences = []
    dependence = pd.DataFrame()
    left = is_left & both
    if left.any():
        size = f"{gaps_between(column[left], scores[left]).mean():.2g} {unit} on average"
        still = "still " if explanation.causes else ""
        if 2 * left.sum() < both.sum():
            sentences.append(f"The values {still}differ in {_rows(left)}, by {size}.{_which(case, scores, left, both)}")
        else:
            rows = spread(np.flatnonzero(both), MOST_ROWS)
            dependence = _dependence(column[rows] - scores[rows], _variables(case, rows, bool(explanation.causes)))
            subject = f"The rest, {size}," if explanation.causes else "The difference"
            sentences.append(_dependence_sentence(subject, dependence))
    one_sided = {
        "The column has no finite score in {} where the reference has one.": is_left & np.isfinite(scores) & ~both,
        "The column has a value in {} where the reference has no score.": is_left & ~np.isfinite(scores),
    }
    for sentence, rows_concerned in one_sided.items():
        if rows_concerned.any():
            sentences.append(sentence.format(_rows(rows_concerned)) + _which(case, scores, rows_concerned, both))
    return sentences, dependence


def _rows(rows: Mask) -> str:
    return counted(int(rows.sum()), "row")


def _which(case: Case, scores: Floats, rows: Mask, compared: Mask) -> str:
    """A sentence on what sets the rows apart from the others that were compared, if something plain does."""
    sample = case.variants.sample
    others = compared & ~rows
    if rows.sum() < FEWEST_AT_AN_END or not others.any():
        return ""
    if (sample.gaps[rows] > 0).all():
        return " All of them lack a marker."
    rules = []
    covered = np.zeros(len(rows), bool)
    variables = {case.inputs[name].label: values for name, values in case.inputs.columns(sample).items()}
    for label, values in (variables | {"a score": scores}).items():
        below = rows & (values < np.fmin.reduce(values[others]))
        above = rows & (values > np.fmax.reduce(values[others]))
        if (below & ~covered).sum() >= FEWEST_AT_AN_END:
            rules.append(f"{label} of {figure(values[below].max())} or less")
            covered |= below
        if (above & ~covered).sum() >= FEWEST_AT_AN_END:
            rules.append(f"{label} of {figure(values[above].min())} or more")
            covered |= above
    if covered.sum() < NEARLY_ALL * rows.sum():
        return ""
    return f" {'All' if covered.sum() == rows.sum() else 'Most'} of them have {', or '.join(rules)}."


def _variables(case: Case, rows: Integers, with_products: bool) -> dict[str, Floats]:
    """The markers, age, sex and missingness, standardised. A formula leaves only what is not linear in those."""
    sample = case.variants.sample.take(rows)
    variables = {case.inputs[name].label: values for name, values in zip(sample.names, sample.x.T, strict=True)}
    variables[AGE] = sample.age
    measured = list(variables)
    variables["number of missing markers"] = sample.gaps.astype(float)
    sexes = case.variants.data.variable(case.sex).sexes if case.sex else None
    if sexes is not None and len(sexes.labels) > 1:
        variables[f"sex ({sexes.labels[1]})"] = (sexes.codes[rows] == 1).astype(float)
    standardised = _standardised(variables)
    products = {}
    for name in measured if with_products else ():
        if name in standardised:
            products[f"the square of {name}"] = standardised[name] ** 2
            if name != AGE and AGE in standardised:
                products[f"{name} × age"] = standardised[name] * standardised[AGE]
    return standardised | _standardised(products)


def _standardised(variables: Mapping[str, Floats]) -> dict[str, Floats]:
    """A missing value is taken as the mean, and a constant variable is left out."""
    standardised = {}
    for name, values in variables.items():
        known = values[np.isfinite(values)]
        if len(known) and np.ptp(known) > 0:
            standardised[name] = np.where(np.isfinite(values), (values - known.mean()) / known.std(), 0)
    return standardised


def _dependence(difference: Floats, variables: Mapping[str, Floats]) -> pd.DataFrame:
    """Each variable's correlation with the difference, and its slope per SD with the others held fixed."""
    if not variables or len(difference) <= 2 * len(variables) or np.ptp(difference) == 0:
        return pd.DataFrame()
    projection = Projection(np.vstack([np.ones(len(difference)), *variables.values()]))
    table = pd.DataFrame({"variable": list(variables)})
    table["pearson"] = [correlation(values, difference) for values in variables.values()]
    table["slope_per_sd"] = projection.coefficients(difference)[1:]
    table["explained"] = table["pearson"] ** 2
    # This standard error allows for one large difference meeting one extreme value.
    centred = difference - difference.mean()
    z = np.array([values @ centred / np.linalg.norm(values * centred) for values in variables.values()])
    table = table[(table["pearson"].abs() >= SMALLEST_CORRELATION) & (np.abs(z) >= STANDARD_ERRORS)]
    if table.empty:
        return pd.DataFrame()
    r_squared = 1 - projection.residuals(difference).var() / difference.var()
    together = pd.DataFrame({"variable": ["all together"], "explained": [r_squared]})
    return pd.concat([table.sort_values("explained", ascending=False), together], ignore_index=True)


def _dependence_sentence(subject: str, dependence: pd.DataFrame) -> str:
    if dependence.empty:
        return f"{subject} shows no pattern in the markers, age, sex or missing values."
    strongest = dependence.iloc[:-1].head(VARIABLES_NAMED)
    leading = listed(f"{row.variable} (r = {row.pearson:.2f})".replace("= -", "= −") for row in strongest.itertuples())
    return f"{subject} goes most with {leading}."
