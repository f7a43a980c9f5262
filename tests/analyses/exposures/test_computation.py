"""The estimates, against R and against one another."""

import numpy as np
import pytest
from helpers import same
from survey_data import R_DESIGN

ESTIMATE = ["difference", "difference_low", "difference_high", "p"]
DESIGNS = {
    "none": ({}, "NULL"),
    "weights": ({"weights": "w"}, "survey::svydesign(ids = ~1, weights = ~w, data = d)"),
    "clusters": ({"weights": "w", "strata": "stratum", "psu": "psu"}, R_DESIGN),
}
IN_R = """function(d) {{
    d$y <- d$clock - d$age
    d$used <- d$domain == 1 & complete.cases(d[c("x", "income", "clock")])
    weighted <- !is.null({design})
    quantiles <- function(rows, p) {{
        if (!weighted) return(unname(quantile(d$x[rows], p)))
        unname(coef(survey::svyquantile(~x, {design}[rows, ], p, ci = FALSE)))
    }}
    d$q <- cut(d$x, c(-Inf, quantiles(d$used, 1:3 / 4), Inf))
    d$median <- sapply(levels(d$q), function(l) quantiles(d$used & d$q %in% l, 0.5))[d$q]
    d$z <- d$x / if (weighted) sqrt(coef(survey::svyvar(~x, {design}[d$used, ]))[1]) else sd(d$x[d$used])
    knots <- quantiles(d$used, c(0.05, 0.35, 0.65, 0.95))
    basis <- function(x) splines::ns(x, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
    d[c("s1", "s2", "s3")] <- basis(d$x)
    fit <- function(terms) {{
        f <- as.formula(paste("y ~", terms, "+ {covariates}"))
        if (weighted) survey::svyglm(f, subset({design}, used)) else lm(f, d[d$used, ])
    }}
    rows <- function(m, i) c(coef(m)[i], confint(m)[i, ], summary(m)$coefficients[i, 4])
    classes <- fit("q")
    spline <- fit("s1 + s2 + s3")
    top <- basis(quantiles(d$used, c(0.5, 0.99)))
    step <- top[2, ] - top[1, ]
    margin <- qt(0.975, df.residual(spline)) * sqrt(drop(step %*% vcov(spline)[2:4, 2:4] %*% step))
    unname(c(
        rows(classes, 2:4), rows(fit("z"), 2), sum(step * coef(spline)[2:4]) + c(0, -margin, margin),
        survey::regTermTest(classes, ~q)$p, rows(fit("median"), 2)[4],
        survey::regTermTest(fit("x + s1 + s2"), ~ s1 + s2)$p
    ))
}}"""


def of_model(results, table, model="basic"):
    rows = results.tables[table]
    return rows[rows["model"] == model]


def verdict(results):
    (section,) = [section for section in results.sections if section.title == "Exposures"]
    return " ".join(verdict.text for verdict in section.verdicts)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("model", "covariates"), [("basic", "age + sex"), ("adjusted", "age + sex + income + region")])
def test_a_measurement_in_a_domain_against_r(r, people, study, design, model, covariates):
    people.loc[::17, "x"] = np.nan
    people.loc[::23, "income"] = np.nan
    people.loc[::29, "clock"] = np.nan
    keys, design_in_r = DESIGNS[design]
    results = study(people, "x", adjust=["income", "region"], where={"domain": 1}, **keys)
    found = [
        *of_model(results, "exposure_classes", model)[ESTIMATE].iloc[1:].to_numpy().T.ravel(),
        *of_model(results, "exposure_slopes", model)[ESTIMATE].iloc[0],
        *of_model(results, "exposure_curves", model)[ESTIMATE[:3]].iloc[-1],
        *of_model(results, "exposure_tests", model)[["p_classes", "p_trend", "p_nonlinear"]].iloc[0],
    ]
    expected = r(IN_R.format(design=design_in_r, covariates=covariates), people)
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_ordered_classes_and_table_one_against_the_survey_package(r, people, study):
    expected = r(
        f"""function(d) {{
        d$smoking <- factor(d$smoking, c("never", "former", "current"))
        s <- {R_DESIGN}
        m <- survey::svyglm(I(clock - age) ~ smoking + age + sex, s)
        trend <- survey::svyglm(I(clock - age) ~ as.numeric(smoking) + age + sex, s)
        unname(c(coef(m)[2:3], confint(m)[2:3, 1], summary(trend)$coefficients[2, 4],
            coef(survey::svyby(~age, ~smoking, s, survey::svymean)),
            sqrt(coef(survey::svyby(~age, ~smoking, s, survey::svyvar))))) }}""",
        people,
    )
    results = study(people, "smoking", **DESIGNS["clusters"][0])
    classes = of_model(results, "exposure_classes").iloc[1:]
    ages = results.tables["table_one"].query("characteristic == 'age' and group != 'All'")
    trend = of_model(results, "exposure_tests")["p_trend"]
    found = [*classes["difference"], *classes["difference_low"], *trend, *ages["mean"], *ages["sd"]]
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_it_agrees_with_the_associations(people, study):
    results = study(people, "x", associations=["x"], adjust=["income"])
    slope = of_model(results, "exposure_slopes", "adjusted")
    same(slope["difference_in_sd"], results.tables["associations"]["coefficient"])


def test_an_exposure_is_not_adjusted_for_itself(people, study):
    both = study(people, "x", "sex", adjust=["x", "income"])
    alone = study(people, "x", adjust=["income"])
    same(both.tables["exposure_slopes"][ESTIMATE], alone.tables["exposure_slopes"][ESTIMATE])
    assert of_model(both, "exposure_tests")["adjusted_for"].tolist() == ["age and sex", "age"]


def test_a_covariate_that_fixes_the_exposure_leaves_the_basic_model(people, study):
    results = study(people.assign(smokes=people["smoking"] == "current"), "smoking", adjust=["smokes"])
    assert results.tables["exposure_tests"].query("main")["model"].tolist() == ["basic"]
    assert any("smoking cannot be adjusted" in note for note in results.notes)


def test_many_zeros_are_a_class_and_the_rest_are_thirds(people, study):
    classes = of_model(study(people, "pack_years"), "exposure_classes")
    assert classes["class"].iloc[0] == "0"
    assert classes["n"].iloc[0] == (people["pack_years"] == 0).sum()
    assert len(classes) == 4
    assert np.ptp(classes["n"].iloc[1:]) <= 1


def test_a_pile_at_the_top_is_a_class_too(people, study):
    classes = of_model(study(people.assign(capped=people["x"].clip(upper=-1)), "capped"), "exposure_classes")
    assert len(classes) == 4
    assert classes["n"].iloc[-1] == (people["x"] >= -1).sum()


def test_an_exposure_over_orders_of_magnitude_is_taken_in_logs(people, study):
    results = study(people.assign(dose=2 ** (5 * people["x"])), "dose", "x")
    slopes = of_model(results, "exposure_slopes").set_index(["exposure", "per"])["difference"]
    assert slopes["dose", "doubling"] * 5 == pytest.approx(slopes["x", "SD"] / people["x"].std())
    of_dose, of_x = of_model(results, "exposure_tests")["p_nonlinear"]
    assert np.log(of_dose) == pytest.approx(np.log(of_x), rel=1e-3)


def test_a_score_that_is_no_age_is_reported_in_sds(people, study):
    results = study(people.assign(pace=1 + (people["clock"] - people["age"]) / 50), "x", scores=["clock", "pace:rate"])
    slopes = of_model(results, "exposure_slopes").set_index("method")
    assert slopes.loc["pace", "difference_in_sd"] == pytest.approx(slopes.loc["clock", "difference_in_sd"])
    assert f"score clearly higher: +{slopes.loc['pace', 'difference_in_sd']:.2f} SD" in verdict(results)


def test_extreme_scores_that_make_the_association_are_pointed_out(people, study):
    people.loc[people.query("region == 'west'").index[:10], "clock"] += np.linspace(100, 110, 10)
    results = study(people, "region")
    plain = of_model(results, "exposure_classes")["difference"].iloc[-1]
    assert of_model(results, "exposure_classes", "capped")["difference"].iloc[-1] < plain / 2
    assert "Extreme scores matter" in verdict(results)


def test_an_infinite_score_takes_the_highest_finite_one(people, study):
    people.loc[0, "clock"] = np.inf
    slopes = study(people, "x").tables["exposure_slopes"]
    assert np.isfinite(slopes[ESTIMATE].to_numpy()).all()
    assert (slopes["n"] == len(people)).all()


def test_a_tiny_class_is_no_reference_and_has_no_design_based_interval(people, study):
    people.loc[:1, "region"] = "abroad"
    classes = of_model(study(people, "region", weights="w"), "exposure_classes").set_index("class")
    assert classes.loc["east", "note"] == "reference"
    assert classes["difference_low"].notna().to_dict() == {"abroad": False, "east": False, "north": True, "west": True}


def test_holms_correction_spans_the_exposures(people, study):
    tests = study(people, "x", "region", "smoking").tables["exposure_tests"].query("main").sort_values("p")
    np.testing.assert_allclose(tests["p_holm"], np.maximum.accumulate(tests["p"] * [3, 2, 1]).clip(upper=1))


def test_a_marker_of_the_clock_is_pointed_out(demo, study):
    results = study(demo, "SBP", "crp", scores=[], methods=["kdm"], markers=["sbp", "bun", "hba1c", "albumin"])
    assert "Systolic blood pressure is a marker of KDM" in verdict(results)
    assert "crp is a marker" not in verdict(results)


def test_a_method_that_was_fitted_by_the_exposure_is_left_out(demo, study):
    results = study(demo, "sex", scores=["true_age"], methods=["kdm"], by="sex")
    assert set(results.tables["exposure_tests"]["method"]) == {"true_age"}
    assert any("fitted in each of those classes" in note for note in results.notes)


def test_the_verdict_finds_what_was_planted_and_claims_no_cause(people, study):
    text = verdict(study(people, "x", "region"))
    assert "people with higher values seem clearly older" in text
    assert "not a straight line" in text
    assert "no clear difference" in text
    assert "They do not show that an exposure changes" in text
