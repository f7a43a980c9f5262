"""What readers see in place of code names: the names of methods and markers, and the labels of their axes."""

import re
from collections import Counter
from collections.abc import Iterable

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.methods.naming import DISPLAY_NAMES, Naming
from bacalc_bench.scoring.scores import Score, Scores

PRINTED_UNITS = {"10^9/L": "10⁹/L", "10^12/L": "10¹²/L", "kg/m2": "kg/m²"}
LOGARITHM_NAMES = {"log": "ln({})", "ln": "ln({})", "log10": "log10({})", "log1p": "ln(1 + {})", "ln1p": "ln(1 + {})"}
# An ordinary word with a capital, unlike HbA1c or the C of C-reactive.
CAPITALISED_WORD = re.compile(r"[A-Z][a-z]+\b")


def display_name(score: Score) -> str:
    """A method's name for readers. A user's method, clock file or column keeps its own text."""
    if naming_of(score):
        return score.setup.entry.display_name
    if score.name in DISPLAY_NAMES.values():
        # A column called KDM must not pass for the built-in method.
        return f"{score.name} (yours)"
    return score.name


def display_names(scores: Scores, names: Iterable[str]) -> list[str]:
    """The display names of some of a study's methods, from their code names."""
    return [display_name(scores[name]) for name in names]


def naming_of(score: Score) -> Naming | None:
    """The registry's words for a method, unless the user has given it another name."""
    entry = score.setup.entry
    return entry.naming if entry.name == score.name else None


def score_label(score: Score) -> str:
    """The label of an axis of scores, as "KDM biological age (years)"."""
    naming = naming_of(score)
    quantity = naming.quantity if naming else display_name(score)
    return _axis_label(quantity, score)


def acceleration_label(score: Score) -> str:
    """The label of an axis of `Score.measure`, as "KDM acceleration (years)". Only an age has an acceleration."""
    if not score.in_years:
        return score_label(score)
    naming = naming_of(score)
    name = naming.short if naming else display_name(score)
    return _axis_label(f"{name} acceleration", score)


def _axis_label(quantity: str, score: Score) -> str:
    naming = naming_of(score)
    if naming and naming.variant:
        quantity = f"{quantity}, {naming.variant}"
    if score.is_column and not score.in_years:
        # Nothing is known of its unit.
        return quantity
    return f"{quantity} ({score.unit})"


def marker_name(marker: str) -> str:
    """A marker's name for readers, as "Systolic blood pressure" for sbp. One that is not catalogued keeps its text."""
    logarithm, measured = split_logarithm(marker)
    header = parse_header(measured)
    if header.marker is None:
        return marker
    # These tell two measurements of one marker apart, as in serum and in plasma.
    details = list(header.details.values())
    if header.instance:
        details.append(f"instance {header.instance}")
    name = ", ".join([header.marker.label, *details])
    return LOGARITHM_NAMES[logarithm].format(_in_lower_case(name)) if logarithm else name


def marker_in_sentence(marker: str) -> str:
    """The same for the middle of a sentence, as "systolic blood pressure"."""
    name = marker_name(marker)
    return name if name == marker else _in_lower_case(name)


def _in_lower_case(name: str) -> str:
    return name[0].lower() + name[1:] if CAPITALISED_WORD.match(name) else name


def marker_names(markers: Iterable[str]) -> dict[str, str]:
    """The name of each marker. Two that would get the same one, as one analyte in two units, keep their own text."""
    names = {marker: marker_name(marker) for marker in markers}
    uses = Counter(names.values())
    return {marker: name if uses[name] == 1 else marker for marker, name in names.items()}


def marker_label(marker: str, unit: str | None = None) -> str:
    """The same with its unit, as "Albumin (g/dL)". Give the unit that the values have, such as `Sample.units` holds.

    The catalogue's own unit is never assumed, since the data may be in another.
    """
    name = marker_name(marker)
    _, measured = split_logarithm(marker)
    unit = unit or parse_header(measured).unit
    if unit is None or f"({unit})" in name:
        return name
    return f"{name} ({PRINTED_UNITS.get(unit, unit)})"
