"""Lists and counts in words."""

from collections.abc import Iterable, Sequence

MOST_NAMED = 5


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """The items as in a sentence: "a", "a and b", or "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def briefly_listed(items: Sequence[str], conjunction: str = "and") -> str:
    """The same, but of a long list only the first few: "a, b, c and 11 others"."""
    if len(items) <= MOST_NAMED:
        return listed(items, conjunction)
    named = items[: MOST_NAMED - 2]
    return listed([*named, f"{len(items) - len(named):,} others"], conjunction)


def counted(count: int, one: str, several: str = "") -> str:
    """A number with its noun, as "1 visit" or "1,200 visits". `several` is the plural, if that is not regular."""
    if count == 1:
        return f"1 {one}"
    return f"{count:,} {several or one + 's'}"
