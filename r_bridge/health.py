"""Everything that stands between the caller and a working R, found in one pass."""

from collections.abc import Mapping

from r_bridge.client import RError, call, installation_problems

LOADS = "function(names) vapply(names, requireNamespace, TRUE, quietly = TRUE)"


def problems(packages: Mapping[str, str]) -> list[str]:
    """List what is wrong, each with its remedy. `packages` maps the R packages needed to their remedies."""
    if found := installation_problems():
        return found
    try:
        loaded = call(LOADS, list(packages))
    except RError as error:
        return [f"{error} Check that `R --version` works and that rpy2 was installed for this R."]
    return [
        f"The R package {name} does not load. {remedy}"
        for (name, remedy), present in zip(packages.items(), loaded, strict=True)
        if not present
    ]
