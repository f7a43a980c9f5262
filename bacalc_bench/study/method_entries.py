"""What a name among a study's methods stands for."""

from bacalc_bench.methods.entries import Entry
from bacalc_bench.methods.registry import copied_entry, find_entry, own_entry
from bacalc_bench.study.study import MethodSettings, Study
from bacalc_bench.support.errors import InputError


def entry_in(study: Study, name: str) -> Entry:
    """The registry's entry, unless the method's own table makes it a copy of another, or the user's function."""
    own = study.method.get(name, MethodSettings())
    if own.copy_of and own.function:
        raise InputError(f"[method.{name}] has both copy_of and function. Keep the one that says what it is.")
    if own.label and not own.copy_of:
        raise InputError(f"[method.{name}] has a label, which is only for a method with copy_of.")
    if own.copy_of:
        return copied_entry(name, own.copy_of, own.label)
    if own.function:
        return own_entry(name, own.function, own.like)
    return find_entry(name)
