"""The known ways in which implementations differ, each as a change to a method's options, input or output."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Input
from bacalc_bench.agreement.diagnosis.known_options import OPTIONS, OTHER_OUTPUTS, Stage
from bacalc_bench.agreement.diagnosis.known_tools import LEVINE_CONSTANTS, OTHER_IMPUTERS
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.methods.formula import Term
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.levine import LevinePhenoAge
from bacalc_bench.support.arrays import Floats

# scikit-learn's imputer takes minutes beyond this size.
MOST_ROWS_FOR_SKLEARN_KNN = 20_000


@dataclass(frozen=True, eq=False)
class Convention:
    """One possible cause of a difference, and how to run the method with it.

    Attributes
    ----------
    slot : str
        The decision that the convention settles. Two conventions in the same slot exclude each other.
    options : dict
        The method's options that it sets.
    marker : str or None
        The marker that it concerns, as the panel spells it. Without a `change`, that marker is left out.
    change : callable or None
        What it does to the marker's values.
    shape : Term or None
        The shape in which the marker then enters the formula.
    adds : bool
        Whether the marker is a further one.
    scoring_only : bool
        Whether the change spares the training data.
    output : str or None
        The output of the method that stands in for the score.
    slow : bool
        Whether it is tried only when the evidence points to it.
    """

    cause: Cause
    slot: str
    stage: Stage
    options: dict[str, Any] = field(default_factory=dict)
    marker: str | None = None
    change: Callable[[Floats], Floats] | None = None
    shape: Term | None = None
    adds: bool = False
    scoring_only: bool = False
    output: str | None = None
    slow: bool = False


Recipe = frozenset[Convention]

ACCELERATION = Convention(
    Cause("acceleration-for-age", "The column holds the acceleration, not the age.", "Add age to it."),
    slot="acceleration",
    stage=Stage.SCALE,
)
RESIDUAL = Convention(
    Cause("residual-for-age", "The column holds the residual from a line on age.", "Give the score itself."),
    slot="acceleration",
    stage=Stage.SCALE,
)
OUT_OF_ORDER = Convention(
    Cause(
        "rows-out-of-order",
        "The values are right, but they stand in other people's rows.",
        "Join the scores to the people by ID, not by position.",
    ),
    slot="order",
    stage=Stage.ROWS,
)
REFITTED = Convention(
    Cause(
        "trained-on-scored-data",
        "The method was trained on the scored people themselves.",
        "Train it on the training people, and then only score these.",
    ),
    slot="training",
    stage=Stage.WEIGHTS,
)
COMPLETE_TRAINING = Convention(
    Cause(
        "trained-on-complete-rows",
        "The method was trained only on people with every marker, though others get a score too.",
        "Train it on all whom it scores.",
    ),
    slot="training rows",
    stage=Stage.WEIGHTS,
)


def method_conventions(model: Method) -> Iterator[Convention]:
    """Yield the conventions that need no other input: the method's own options and outputs."""
    for name, option in OPTIONS.items():
        if set(model.choices.get(name, ())) != set(option.choices):
            continue
        own = getattr(model, name)
        for value, choice in option.choices.items():
            if value != own:
                cause = Cause(choice.id, choice.text, option.choices[own].instruction)
                yield Convention(cause, f"option {name}", option.stage, options={name: value})
    for other in OTHER_OUTPUTS:
        if isinstance(model, other.method):
            yield other_output(other.output)


def other_output(output: str) -> Convention:
    (other,) = [other for other in OTHER_OUTPUTS if other.output == output]
    return Convention(Cause(other.id, other.text, other.remedy), "output", Stage.SCALE, output=output)


def data_conventions(model: Method, rows: int, trained_apart: bool, has_missing: bool) -> Iterator[Convention]:
    """Yield the conventions that change whom the method is given, or how its result is stored.

    `trained_apart` says that the training people are not the scored ones.
    """
    # Where a trained method has screened, it has left a gap.
    if has_missing or not (model.screen and model.trained):
        yield _other_screening(model)
    if model.in_years:
        yield ACCELERATION
        yield RESIDUAL
    if model.trained and trained_apart:
        yield REFITTED
    if has_missing:
        yield from _other_imputers(model, rows)
        yield from _other_exclusions(model)
        if model.trained:
            yield COMPLETE_TRAINING


def _other_screening(model: Method) -> Convention:
    if not model.screen:
        cause = Cause("impossible-values-screened", "Impossible values were taken as missing.", "Use them as they are.")
        return Convention(cause, "screen", Stage.ROWS, options={"screen": True})
    options: dict[str, Any] = {"screen": False}
    if "implausible" in model.choices:
        options["implausible"] = "score"
    cause = Cause("implausible-values-scored", "Impossible values were used as they stand.", "Take them as missing.")
    return Convention(cause, "screen", Stage.ROWS, options)


def imputer_remedy(model: Method) -> str:
    how = [imputer.how for imputer in OTHER_IMPUTERS if imputer.name == model.impute]
    return f"Impute them {how[0]}." if how else "Leave them missing."


def _other_imputers(model: Method, rows: int) -> Iterator[Convention]:
    """Yield the other ways to fill in missing markers, and that of leaving them missing."""
    for imputer in OTHER_IMPUTERS:
        takes_too_long = imputer.name == "knn-sklearn" and rows > MOST_ROWS_FOR_SKLEARN_KNN
        if imputer.name != model.impute and not takes_too_long:
            text = f"Missing markers were imputed {imputer.how}."
            cause = Cause(f"imputed-{imputer.name}", text, imputer_remedy(model))
            yield Convention(cause, "impute", Stage.ROWS, options={"impute": imputer.name}, slow=imputer.slow)
    if model.impute != "none":
        cause = Cause("not-imputed", "Missing markers were not imputed.", imputer_remedy(model))
        yield Convention(cause, "impute", Stage.ROWS, options={"impute": "none"})


def _other_exclusions(model: Method) -> Iterator[Convention]:
    """Yield the other rules for leaving out people who lack markers."""
    remedy = f"Use those who lack up to {model.max_missing:.0%} of the markers, or say otherwise with --max-missing."
    uses_complete_cases = model.needs_complete_rows and model.impute == "none"
    if not uses_complete_cases:
        cause = Cause("complete-cases", "Only people with every marker were used.", remedy)
        yield Convention(cause, "impute", Stage.ROWS, options={"impute": "median", "max_missing": 0.0})
    if model.max_missing < 1:
        cause = Cause("nobody-left-out", "People were fitted and scored however many markers they lack.", remedy)
        yield Convention(cause, "max_missing", Stage.ROWS, options={"max_missing": 1.0})
    if model.max_missing != 0.25:
        cause = Cause("quarter-left-out", "People who lack more than a quarter of the markers were left out.", remedy)
        yield Convention(cause, "max_missing", Stage.ROWS, options={"max_missing": 0.25})


def other_groups(model: Method, by: str | None, is_sex: bool) -> Convention:
    """The convention that fits each group of the column `by` by itself, or with None everyone together."""
    remedy = f"Fit one model for each {model.by}." if model.by else f"Fit one model to everyone, or add --by {by}."
    if by is None:
        cause = Cause("pooled-fit", f"One model was fitted to everyone, not one for each {model.by}.", remedy)
    elif is_sex:
        cause = Cause("by-sex-fit", "Each sex was fitted by itself.", remedy)
    else:
        cause = Cause("by-group-fit", f"Each group of '{by}' was fitted by itself.", remedy)
    return Convention(cause, "by", Stage.WEIGHTS, options={"by": by})


def marker_dropped(source: Input) -> Convention:
    return Convention(wording.dropped(source), source.name, Stage.WEIGHTS, marker=source.name)


def marker_added(source: Input, shape: Term) -> Convention:
    cause = wording.added(source)
    return Convention(
        cause, source.name, Stage.WEIGHTS, marker=source.name, change=shape.shaped, shape=shape, adds=True
    )


def marker_reshaped(source: Input, shape: Term, expected: Term) -> Convention:
    """The convention under which a method is trained on a marker in another shape."""
    causes = []
    for names, cause_of in reversed(wording.PARTS_OF_A_SHAPE):
        if any(getattr(shape, name) != getattr(expected, name) for name in names):
            causes.append(cause_of(source, shape, expected))
    text = " ".join(cause.text for cause in causes)
    remedy = " ".join(cause.remedy for cause in causes)

    def change(values: Floats) -> Floats:
        return shape.shaped(source.measured(values))

    cause = replace(causes[0], text=text, remedy=remedy)
    return Convention(cause, source.name, Stage.WEIGHTS, marker=source.name, change=change, shape=shape)


def marker_rescaled(source: Input, factor: float, cause: Cause) -> Convention:
    """The convention that multiplies the scored people's marker by a factor."""
    change = partial(np.multiply, factor)
    return Convention(cause, source.name, Stage.WEIGHTS, marker=source.name, change=change, scoring_only=True)


def marker_conventions(model: Method, source: Input, term: Term | None, trained_apart: bool) -> Iterator[Convention]:
    """Yield what is known to be done to one marker, for a column whose formula cannot point to it.

    `term` is the marker's in the reference's formula, if there is one.
    """
    if model.trained and len(model.panel()) > 1:
        yield marker_dropped(source)
    if not model.trained and term is not None:
        # A published formula cannot be fitted without the marker, so it is given a value that adds nothing.
        neutral = np.exp(term.centre) - term.shift if term.transform == "log" else term.centre
        yield replace(marker_dropped(source), change=lambda values: np.full(len(values), neutral), scoring_only=True)
        for factor, cause in wording.other_conversions(source).items():
            yield marker_rescaled(source, factor, cause)
    # A method that is trained on the scored people themselves gives the same scores in any unit.
    if (trained_apart or not model.trained) and not source.logarithm:
        for factor in source.other_units:
            yield marker_rescaled(source, factor, wording.wrong_unit(source, factor))
    if model.trained and source.is_crp:
        yield from _other_crp_forms(source)


def _other_crp_forms(source: Input) -> Iterator[Convention]:
    given = source.term(Term(source.name, 1.0))
    for transform, shift in wording.CRP_FORMS:
        if (transform, shift) != (given.transform, given.shift):
            yield marker_reshaped(source, Term(source.name, 1.0, transform, shift), given)
    for shift in (0.1, 10):
        yield in_mixed_units(marker_reshaped(source, Term(source.name, 1.0, "log", shift), given), source)


def in_mixed_units(reshaped: Convention, source: Input) -> Convention:
    """To a trained method, ln(1 + 10 x) is the same as ln(x + 0.1). For CRP, that is a mix-up of its two units."""
    shape = reshaped.shape
    if not source.is_crp or shape is None or shape.transform != "log" or shape.shift not in (0.1, 10):
        return reshaped
    text = f"CRP enters as ln(1 + CRP) with values {1 / shape.shift:g} times as large: mg/L and mg/dL were mixed up."
    return replace(reshaped, cause=replace(reshaped.cause, id="crp-unit", text=text, value=None))


def constant_conventions(model: Method) -> Iterator[Convention]:
    """Yield the known constants of Levine's clock. They share one slot, so that no search combines them."""
    if isinstance(model, LevinePhenoAge):
        for other in LEVINE_CONSTANTS:
            options: dict[str, Any] = {"constants": other.constants}
            if other.needs_risk:
                options["route"] = "risk"
            yield Convention(other.cause, "constants", Stage.WEIGHTS, options)
