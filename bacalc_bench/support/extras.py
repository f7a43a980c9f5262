"""The optional dependencies, and what to say when one is absent."""

import importlib.util

from bacalc_bench.support.errors import Unavailable

# The modules that each extra brings.
EXTRAS = {"ml": ("xgboost", "numba", "optuna", "umap"), "app": ("shiny", "psutil"), "cluster": ("distributed",)}


def extra_problem(extra: str) -> str | None:
    """What to tell the user if an extra is not installed, or None if it is."""
    absent = [module for module in EXTRAS[extra] if importlib.util.find_spec(module) is None]
    if not absent:
        return None
    return (
        f"The extra '{extra}' is not installed (missing: {', '.join(absent)}). "
        f'Run pip install ".[{extra}]" in the bacalc-bench folder.'
    )


def require_extra(extra: str) -> None:
    """Raise Unavailable unless the extra is installed."""
    problem = extra_problem(extra)
    if problem is not None:
        raise Unavailable(problem)
