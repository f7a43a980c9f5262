"""What public implementations compute is explained, however many people there are."""

import numpy as np
import others_code as code
import pytest

from bacalc_bench import get_method, verify


@pytest.fixture(params=[200, 3000, 50_000])
def cohort(request, nhanes_people):
    return nhanes_people(request.param)


def against_levine(cohort, implementation):
    result = verify(cohort, implementation(cohort), "phenoage-levine")
    assert result.explained > 0.99
    return result


def against_kdm(cohort, column):
    result = verify(cohort, column, "kdm", markers=code.KDM_MARKERS)
    assert result.explained > 0.9999
    return result


def ids(result):
    return [cause.id for cause in result.causes if not cause.instead_of]


def cause_of(result, marker):
    return next(cause for cause in result.causes if cause.marker == marker)


@pytest.mark.parametrize("implementation", [code.rounded_constants, code.rounded_constants_and_output])
def test_only_rounding(cohort, implementation):
    result = against_levine(cohort, implementation)
    assert ids(result)[0] == "rounded-coefficients"
    assert all(cause.is_rounding for cause in result.causes)
    assert any(line.startswith("The only cause is the rounding of constants.") for line in result.summary())


def test_each_rounded_constant_is_named(cohort):
    result = against_levine(cohort, code.rounded_constants)
    assert ids(result)[:4] == ["rounded-coefficients", "intercept-19.907", "conversion-0.0555", "conversion-88.4017"]
    assert result.causes[0].years == pytest.approx(0.05, abs=0.01)


def test_a_unit_is_not_hidden_by_small_constants(cohort):
    result = against_levine(cohort, code.albumin_unconverted)
    assert ids(result)[:2] == ["marker-wrong-unit", "divisor-0.09165"]
    assert result.causes[0].marker == "albumin"
    assert result.causes[0].years == pytest.approx(0.9 * 0.03359355 * 10 * cohort.albumin.mean() / 0.09165)
    assert {"offset-141.5", "conversion-88.42", "conversion-0.0555556"} < set(ids(result))
    assert sum(line.startswith("Smaller causes") for line in result.summary()) == 1


def test_a_marker_left_out_and_a_clipped_score(cohort):
    result = against_levine(cohort, code.without_alp_and_clipped)
    assert ids(result)[:2] == ["marker-dropped", "score-clipped"]
    assert result.causes[0].marker == "alp"
    assert "below 18" in result.causes[1].text


def test_one_value_for_everyone(cohort):
    result = against_levine(cohort, code.one_rdw_for_all)
    assert set(ids(result)) == {"marker-dropped", "log-offset", "divisor-0.09165", "other-constant"}
    assert "not used" in cause_of(result, "rdw").text
    assert cause_of(result, "crp").value == pytest.approx(0.001)


def test_a_constant_column(cohort):
    result = against_levine(cohort, code.us_units_and_capped_risk)
    first = next(line for line in result.summary() if line.startswith("Cause"))
    assert "constant" in first
    assert "get" in first and " 113." in first


def test_a_curve_and_what_lies_under_it(cohort):
    result = against_levine(cohort, code.through_a_curve)
    assert {"rising-curve", "divisor-0.09165"} == set(ids(result)) - {"through-risk"}
    causes = [line for line in result.summary() if line.startswith("Cause")]
    assert "rising curve" in causes[0]


def test_mistyped_coefficients_are_given_with_both_values(cohort):
    result = against_levine(cohort, code.mistyped_coefficients)
    assert ids(result)[:2] == ["other-coefficient", "rdw-0.3356"]
    assert result.causes[0].text == "glucose's coefficient is 0.0195 where 0.1953 is published."
    assert result.causes[0].years == pytest.approx((0.1953192 - 0.0195) * 0.05551 * cohort.glucose.mean() / 0.090165)


def test_other_weights_are_given_marker_by_marker(cohort):
    column, coefficients, _ = code.kdm_on_trimmed_lines(cohort)
    result = against_kdm(cohort, column)
    fit = get_method("kdm", markers=code.KDM_MARKERS).fit(cohort).fits_["All"]
    factors = np.array([cause_of(result, marker).value for marker in code.KDM_MARKERS])
    # Only the weights' proportions can be read.
    true_factors = coefficients / fit.coefficients
    assert factors / factors[0] == pytest.approx(true_factors / true_factors[0], rel=1e-6)
    assert "other-s2-ba" in ids(result)


@pytest.mark.parametrize(
    ("options", "causes"),
    [
        ({"lost_degrees": 2}, ["residual-sd-divisor"]),
        ({"lost_degrees": 2, "correction": "none"}, ["s2-ba-uncorrected", "residual-sd-divisor"]),
        ({"weights": "k2/s"}, ["weights-k2-over-s"]),
        ({"weights": "marker-sd"}, ["weights-marker-sd"]),
    ],
)
def test_conventions_of_kdm(cohort, options, causes):
    result = against_kdm(cohort, code.kdm(cohort, **options))
    assert ids(result) == causes
    if "lost_degrees" in options:
        assert "n − 2" in result.causes[-1].text


def test_two_divisors_that_give_the_same_column_are_both_named(cohort):
    result = against_kdm(cohort, code.kdm(cohort, correction="observed", variance_ddof=1))
    assert [cause.id for cause in result.causes] == ["observed-age-variance", "residual-sd-divisor", "variance-divisor"]
    assert result.causes[2].instead_of == "residual-sd-divisor"
