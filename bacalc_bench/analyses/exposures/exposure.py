"""An exposure's column, read as a measurement or as classes in their order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.data.answers import is_non_answer
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.conditions import listed_values
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.io.text import code_text
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.screening import Screening
from bacalc_bench.data.suspect_values import MOST_STEPS_OF_A_SCALE, refuse_codes_among_scores
from bacalc_bench.data.variable import Variable
from bacalc_bench.outcomes.terms import is_measurement, refuse_too_many_classes
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

# Words that put classes in order. Those that share a step are joined by a bar.
SCALES = (
    ("never|non|no|none", "former|ex|past|previous|quit", "current|active|yes"),
    ("none|never|no|non", "very low", "low|light|mild", "medium|moderate|middle|mid|intermediate", "high|heavy|severe"),
    ("none|inactive|sedentary", "light", "moderate", "active|vigorous"),
    ("never", "rarely|seldom", "sometimes|occasionally", "monthly", "weekly", "often", "daily", "always"),
    ("underweight", "normal|normal weight|healthy weight", "overweight", "obese|obesity"),
    ("excellent", "very good", "good", "fair", "poor", "very poor"),
    ("none", "primary", "secondary", "tertiary|university"),
    ("below high school|less than high school", "high school", "some college", "college|college graduate"),
    ("q1", "q2", "q3", "q4", "q5"),
)
UNEXPOSED = re.compile(r"(never|none|no|non|unexposed|control|normal|normal weight|healthy weight)")
# What a label may have besides the word of its scale: a code before it, or a noun after it.
TRIMMINGS = re.compile(r"^\d+[ .:=)-]+|[ _-]?(smok(er|ers|ed|ing)|drinkers?)$")
RANGE = re.compile(r"[(\[]?(?P<sign>[<>≤≥]?)=? ?(?P<start>\d+(\.\d+)?) ?(\+|(-|–|,|to) ?(\d+(\.\d+)?|[Ii]nf))?[)\]]?")
# Questionnaires give these to "refused", "don't know" and the like.
ANSWER_CODES = (7, 8, 9, 77, 88, 97, 98, 99, -1, -2, -3, -7, -8, -9)


@dataclass(frozen=True, eq=False)
class Exposure:
    """`numbers` are the values of a measurement or a count. `groups` are the classes of anything with few values.

    So a count from 0 to 4 has both. The classes of one that `is_ordered` can be tested for a trend. `reference` is the
    class that the others are compared with, if the user or its label says which.
    """

    variable: Variable
    numbers: Floats | None = None
    groups: Groups | None = None
    is_ordered: bool = True
    reference: int | None = None

    @property
    def name(self) -> str:
        return self.variable.header

    @property
    def values(self) -> Floats:
        """The numbers, or else the classes' places in their order. NaN is missing."""
        if self.numbers is not None:
            return self.numbers
        assert self.groups is not None
        return np.where(self.groups.codes < 0, np.nan, self.groups.codes)


def read_exposure(cohort: Cohort, name: str, listed: Sequence[float | str] = ()) -> Exposure:
    """Find and check a column. `listed` are its classes in the user's order, or only the reference."""
    variable = cohort.screened_covariates.version_of(cohort.variable(name))
    if cohort.roles.age and variable.header == cohort.variable(cohort.roles.age).header:
        raise InputError(f"'{variable.header}' cannot be an exposure, because every model is adjusted for age.")
    if is_measurement(variable) and not pd.api.types.is_bool_dtype(variable.cells):
        exposure = _of_numbers(variable, cohort.roles.real)
    else:
        exposure = _of_labels(variable)
    known = exposure.values[~np.isnan(exposure.values)]
    if len(known) == 0 or np.ptp(known) == 0:
        raise InputError(
            f"The exposure '{variable.header}' holds {listed_values(variable.groups.labels)} among these people, so "
            "there is nothing to compare."
        )
    return _as_listed(exposure, listed) if listed else exposure


def _of_numbers(variable: Variable, real: Sequence[str]) -> Exposure:
    numbers = variable.bounded_numbers
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) and not Screening(real=real).vouches_for(variable.header):
        column = MarkerColumn(variable.header, variable, numbers, unit=None, marker=None)
        refuse_codes_among_scores(column, zero_is_ordinary=True)
        _refuse_answer_codes(variable, distinct)
    if len(distinct) > MOST_STEPS_OF_A_SCALE:
        return Exposure(variable, numbers)
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
    groups = Groups(codes, tuple(code_text(float(value)) for value in distinct))
    return Exposure(variable, numbers if len(distinct) > 2 else None, groups)


def _refuse_answer_codes(variable: Variable, distinct: Floats) -> None:
    """Refuse a 7 or a 9 after the answers 1, 2 and 3, or a −3 before them. A count has no such gap."""
    is_code = np.isin(distinct, ANSWER_CODES)
    answers = distinct[~is_code]
    if not is_code.any() or len(answers) < 2 or answers[0] not in (0, 1) or (np.diff(answers) != 1).any():
        return
    codes = distinct[is_code]
    below = codes[codes < answers[0]]
    above = codes[codes > answers[-1]]
    suspect = []
    if len(below) and not np.array_equal(below, answers[0] - np.arange(len(below), 0, -1)):
        suspect += list(below)
    if len(above) and above[0] > answers[-1] + 1 and above[-1] > answers[-1] + 3:
        suspect += list(above)
    options = " ".join(f'--missing "{variable.header}={code:g}"' for code in suspect)
    variable.refuse(
        np.isin(variable.numbers, suspect),
        f"looks like a code for no answer, beside the answers {answers[0]:g} to {answers[-1]:g}. If so, add {options}; "
        f'if it is real, add --real "{variable.header}".',
    )


def _of_labels(variable: Variable) -> Exposure:
    """Classes keep the order of a file that has one. Plain text is put in the order that its words imply, if any."""
    groups = variable.groups
    refuse_too_many_classes(variable.header, groups.labels)
    groups = _reordered(groups, [code for code, label in enumerate(groups.labels) if not is_non_answer(label)])
    words = [TRIMMINGS.sub("", label.casefold()).replace("_", " ") for label in groups.labels]
    order = _order_of_scale(words) or _order_of_ranges(groups.labels)
    if order is not None:
        if variable.is_categorical and order == sorted(order, reverse=True):
            order = sorted(order)
        groups = _reordered(groups, order)
        words = [words[code] for code in order]
    is_ordered = order is not None or (variable.is_categorical and variable.cells.cat.ordered)
    unexposed = [code for code, word in enumerate(words) if UNEXPOSED.fullmatch(word)]
    return Exposure(variable, groups=groups, is_ordered=is_ordered, reference=unexposed[0] if unexposed else None)


def _order_of_scale(words: list[str]) -> list[int] | None:
    """The classes in order, if each has a step of its own on one of the usual scales."""
    for scale in SCALES:
        step_of_word: dict[str, int] = {}
        for step, synonyms in enumerate(scale):
            step_of_word |= dict.fromkeys(synonyms.split("|"), step)
        steps = [step_of_word[word] for word in words if word in step_of_word]
        if len(set(steps)) == len(words):
            return sorted(range(len(words)), key=steps.__getitem__)
    return None


def _order_of_ranges(labels: Sequence[str]) -> list[int] | None:
    """The classes in order, if all are numbers or ranges such as "<5", "5-9" and "10+"."""
    places = []
    for label in labels:
        match = RANGE.fullmatch(label)
        if match is None:
            return None
        places.append((float(match["start"]), match["sign"] not in ("<", "≤"), match["sign"] == ">"))
    return sorted(range(len(labels)), key=places.__getitem__)


def _reordered(groups: Groups, order: list[int]) -> Groups:
    """The classes in this order. One that is not in it becomes missing."""
    # A person without a class has the code -1, which picks the last -1.
    new_codes = np.full(len(groups.labels) + 1, -1)
    new_codes[order] = np.arange(len(order))
    return Groups(new_codes[groups.codes], tuple(groups.labels[code] for code in order))


def _as_listed(exposure: Exposure, listed: Sequence[float | str]) -> Exposure:
    """One listed class is the reference. All of them give the order too, and the first is the reference."""
    groups = exposure.groups
    if groups is None:
        raise InputError(f"'{exposure.name}' is a measurement, which is cut into quartiles, so it has no classes.")
    holds = f"It holds {listed_values(groups.labels)}."
    order = []
    for value in listed:
        members = exposure.variable.rows_with(value) & (groups.codes >= 0)
        if not members.any():
            raise InputError(f"Nobody has the class '{code_text(value)}' of '{exposure.name}'. {holds}")
        order.append(int(groups.codes[np.argmax(members)]))
    if len(order) == 1:
        return Exposure(exposure.variable, exposure.numbers, groups, exposure.is_ordered, reference=order[0])
    if sorted(order) != list(range(len(groups.labels))):
        raise InputError(f"List each class of '{exposure.name}' once, in order, or only the reference. {holds}")
    return Exposure(exposure.variable, groups=_reordered(groups, order), reference=0)
