"""An amount of a score, in a sentence."""


def amount(value: float, unit: str) -> str:
    """A positive amount, as "7.7 years" or "0.82 SD". A column's own units have no name, so none is given."""
    digits = f"{value:,.1f}" if value >= 1 else f"{value:.2g}"
    return f"{digits} {unit}" if unit in ("years", "SD") else digits
