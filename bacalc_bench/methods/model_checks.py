"""Checking the content of a model file part by part, so that a damaged one is refused and does not give wrong scores.

Each check raises a ValueError or a KeyError that names the part at fault.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bacalc_bench.data.impute.low_rank import QUANTILES
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.methods.age_means import YEARS
from bacalc_bench.methods.kdm_spline.curves import KNOTS
from bacalc_bench.methods.options import is_number
from bacalc_bench.methods.steps import Steps

Content = Mapping[str, Any]
# If one of these were left out, its default would silently change the scores.
OPTIONS_THAT_SCORE = (
    "age",
    "by",
    "impute",
    "max_missing",
    "sex",
    "missing_marker",
    "variance_rows",
    "s2_ba",
    "s2_ba_on_new_data",
    "curves",
    "scale",
    "route",
    "crp",
    "crp_limit",
    "definition",
    "implausible",
    "screen",
)


class Parts(NamedTuple):
    """The names of a fit's single numbers, of those with one for each marker, and of those that must be above 0."""

    single: tuple[str, ...] = ()
    by_marker: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()


KDM = Parts(single=("r_char", "correction", "s2_ba"), by_marker=("k", "q", "s", "r"), positive=("s",))
KDM_SPLINE = Parts(single=("s2_ba",), by_marker=("s", "degrees"), positive=("s", "s2_ba"))
PCA = Parts(
    single=("offset", "years_per_unit", "mean_age", "b"),
    by_marker=("loadings", "weights"),
    positive=("years_per_unit", "mean_age"),
)
RISK_CLOCK = Parts(
    single=("age_coefficient", "intercept", "growth", "scale", "divisor", "offset"),
    by_marker=("coefficients",),
    positive=("growth", "scale", "divisor"),
)
HD = Parts(single=("sd", "log_sd", "reference_size"), by_marker=("mean",), positive=("sd", "log_sd", "reference_size"))
CONSTANTS = Parts(by_marker=("values",))
CHAINED_EQUATIONS = Parts(by_marker=("mean", "scale"), positive=("scale",))
LOW_RANK = Parts(single=("noise",), by_marker=("mean",), positive=("noise",))


def check_outline(content: Content) -> None:
    """Check what every model file has, whatever its method."""
    _require(isinstance(content["method"], str), "method")
    _require(_is_texts(content["notes"]), "notes")
    markers = content["markers"]
    _require(_is_texts(markers) and len(markers) > 0 and markers == content["options"]["markers"], "markers")
    for name in markers:
        _require(isinstance(content["units"][name], str | None), f"the unit of {name}")
        limits = content["training_ranges"][name]
        if limits != [None, None]:
            lowest, highest = _numbers(limits, (2,), f"the training range of {name}")
            _require(lowest <= highest, f"the training range of {name}")
        median = content["training_medians"][name]
        _require(median is None or is_number(median), f"the training median of {name}")
    fits = content["fits"]
    _require(isinstance(fits, dict) and len(fits) > 0, "fits")
    is_grouped = content["options"]["by"] is not None
    _require(is_grouped != (list(fits) == [EVERYONE]), "by")
    _check_imputation(content)


def _check_imputation(content: Content) -> None:
    kind = content["options"]["impute"]
    share = content["options"]["max_missing"]
    fillers = content["imputation"]
    _require(is_number(share) and 0 <= share <= 1, "max_missing")
    _require((kind == "none") == (fillers is None), "imputation")
    if fillers is None:
        return
    _require(isinstance(fillers, dict) and len(fillers) > 0, "imputation")
    markers = len(content["markers"])
    for filler in fillers.values():
        if kind == "mice":
            _check_chained_equations(filler, markers)
        elif kind == "lowrank":
            _check_low_rank(filler, markers)
        else:
            _check_parts(filler, CONSTANTS, markers)


def _check_chained_equations(filler: Content, markers: int) -> None:
    _check_parts(filler, CHAINED_EQUATIONS, markers)
    steps = len(filler["targets"])
    targets = _numbers(filler["targets"], (steps,), "targets")
    _require(set(targets) == set(range(markers)), "targets")
    _numbers(filler["coefficients"], (steps, markers + 1), "coefficients")


def _check_low_rank(filler: Content, markers: int) -> None:
    _check_parts(filler, LOW_RANK, markers)
    _check_normal_scales(filler, (markers, QUANTILES))
    rank = len(filler["loadings"][0])
    _numbers(filler["loadings"], (markers, rank), "loadings")


def check_against_method(content: Content, model: Steps) -> None:
    """Check the options and the fits. Of the fits of a user's own class, nothing is known."""
    markers = len(content["markers"])
    _require(list(model.panel()) == content["markers"], "markers")
    if model.trained and content["imputation"] is not None:
        _require(set(content["fits"]) <= set(content["imputation"]), "imputation")
    check_fit = FIT_CHECKS.get(str(model.registered_as))
    if check_fit is None:
        return
    for option in OPTIONS_THAT_SCORE:
        if option in model.get_params() and option not in content["options"]:
            raise KeyError(option)
    for fit in content["fits"].values():
        check_fit(fit, content["options"], markers)


def _check_kdm(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit, KDM, markers)
    _require(np.array_equal(np.sign(fit["k"]), np.sign(fit["r"])) and any(fit["k"]), "k")
    if options["s2_ba"] is not None:
        _require(fit["s2_ba"] == options["s2_ba"], "s2_ba")
    elif options.get("nonpositive") != "keep":
        _require(fit["s2_ba"] > 0, "s2_ba")
    _require(fit["s2_ba"] != 0, "s2_ba")


def _check_kdm_spline(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit, KDM_SPLINE, markers)
    _numbers(fit["curves"], (markers, KNOTS), "curves")
    _numbers(fit["offsets"], (KNOTS,), "offsets")
    steps = np.diff(_numbers(fit["knots"], (KNOTS,), "knots"))
    _require(steps[0] > 0 and np.allclose(steps, steps[0]), "knots")
    _require(options["s2_ba"] in (None, fit["s2_ba"]), "s2_ba")


def _check_gam_age(fit: Content, options: Content, markers: int) -> None:
    _require(_is_texts(fit["sexes"]) and (bool(options["sex"]) or not fit["sexes"]), "sexes")
    _require(fit["straight"] is (options["curves"] == "straight"), "straight")
    rows = len(fit["sexes"]) + 1
    _require(_numbers(fit["per_year"], (rows,), "per_year").min() > 0, "per_year")
    youngest, oldest = _numbers(fit["age_range"], (2,), "age_range")
    _require(youngest - 1 < _numbers(fit["central_age"], (), "central_age") < oldest + 1, "central_age")
    _require(len(fit["curves"]) == markers, "curves")
    for curve in fit["curves"]:
        knots = len(curve["knots"])
        _require(knots > 1 and np.diff(_numbers(curve["knots"], (knots,), "knots")).min() > 0, "knots")
        _numbers(curve["years"], (rows, knots), "years")
        _numbers(curve["with_age"], (rows, knots), "with_age")
        _numbers(curve["errors"], (knots,), "errors")


def _check_pca(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit, PCA, markers)
    _require(np.array_equal(np.sign(fit["weights"]), np.sign(fit["loadings"])), "weights")


def _check_risk_clock(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit, RISK_CLOCK, markers)
    _check_crp_limit(fit, options, markers)


def _check_crp_limit(fit: Content, options: Content, markers: int) -> None:
    limit = options.get("crp_limit")
    _require(limit is None or 0 < limit < math.inf, "crp_limit")


def _check_hd(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit, HD, markers)
    _numbers([0 if floor is None else floor for floor in fit["floors"]], (markers,), "floors")
    covariance = _numbers(fit["covariance"], (markers, markers), "covariance")
    is_symmetric = np.allclose(covariance, covariance.T, atol=0)
    _require(is_symmetric and np.diag(covariance).min() > 0, "covariance")


def _check_ppa(fit: Content, options: Content, markers: int) -> None:
    _require(sorted(_numbers(fit["order"], (markers,), "order")) == list(range(markers)), "order")
    _require(set(_numbers(fit["signs"], (markers,), "signs")) <= {-1, 1}, "signs")
    _require(_numbers(fit["baseline"], (YEARS,), "baseline").min() >= 0, "baseline")
    _require(_is_texts(fit["sexes"]) and bool(fit["sexes"]) == bool(options["sex"]), "sexes")
    _require(_is_texts(fit["boosters"]) and len(fit["boosters"]) == options["folds"], "boosters")
    _require(len(fit["cuts"]) == markers, "cuts")
    for cuts in fit["cuts"]:
        steps = np.diff(_numbers(cuts, (len(cuts),), "cuts"))
        _require(bool((steps >= 0).all()), "cuts")


def _check_stack(fit: Content, options: Content, markers: int) -> None:
    from bacalc_bench.methods.stack import combining, scaling

    _numbers(fit["offsets"], (YEARS,), "offsets")
    _numbers(fit["ages"]["centres"], (combining.AGE_CURVES,), "centres")
    _check_parts(fit["ages"], Parts(single=("width",), positive=("width",)), markers)
    blocks = len(fit["blocks"])
    _require((fit["combiner"] is None) == (blocks == 0), "blocks")
    for block in fit["blocks"]:
        selected = len(block["slopes"])
        _check_parts(block, Parts(single=("intercept",), by_marker=("slopes",)), selected)
        columns = _numbers(block["scaling"]["columns"], (selected,), "columns")
        _require(selected > 0 and set(columns) <= set(range(markers)), "columns")
        _check_normal_scales(block["scaling"], (selected, scaling.QUANTILES))
    if blocks:
        _check_parts(fit["combiner"], Parts(by_marker=("intercepts", "slopes", "usual_gap_variance")), blocks)
        _numbers(fit["combiner"]["covariance"], (blocks, blocks), "covariance")


def _check_normal_scales(scales: Content, shape: tuple[int, int]) -> None:
    for name in ("quantiles", "scores"):
        steps = np.diff(_numbers(scales[name], shape, name))
        _require(bool((steps >= 0).all()), name)


def _check_bioage_kdm(fit: Content, options: Content, markers: int) -> None:
    _check_parts(fit["parts"], Parts(by_marker=("k", "q", "s"), positive=("s",)), markers)
    for name in ("s_r", "s_ba2"):
        _numbers(fit["parts"][name], (1,), name)


def _check_bioage_phenoage(fit: Content, options: Content, markers: int) -> None:
    # Besides the markers, there are the shape, the rate and age.
    _numbers(fit["parts"]["coef"], (markers + 3,), "coef")
    for name in ("m_n", "m_d", "BA_n", "BA_d", "BA_i"):
        _numbers(fit["parts"][name], (1,), name)


FIT_CHECKS = {
    "kdm": _check_kdm,
    "kdm-spline": _check_kdm_spline,
    "pca-dubina": _check_pca,
    "phenoage": _check_risk_clock,
    "phenoage-levine": _check_risk_clock,
    "gold": _check_crp_limit,
    "gam-age": _check_gam_age,
    "hd": _check_hd,
    "ppa": _check_ppa,
    "stack": _check_stack,
    "r:kdm": _check_bioage_kdm,
    "r:phenoage": _check_bioage_phenoage,
}


def _check_parts(fit: Content, parts: Parts, markers: int) -> None:
    for name in parts.single:
        _numbers(fit[name], (), name)
    for name in parts.by_marker:
        _numbers(fit[name], (markers,), name)
    for name in parts.positive:
        _require(np.min(fit[name]) > 0, name)


def _numbers(value: object, shape: tuple[int, ...], name: str) -> np.ndarray:
    """The value as an array, which must have the given shape and hold only finite numbers."""
    cells = np.array(value, dtype=object)
    _require(cells.shape == shape and all(is_number(cell) and math.isfinite(cell) for cell in cells.flat), name)
    return cells.astype(float)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _require(is_right: bool, name: str) -> None:
    if not is_right:
        raise ValueError(f"'{name}' is not as it can have been saved")
