from dataclasses import replace

import numpy as np
import pytest
from helpers import same
from survey_data import R_DESIGN, people_of, read_design, simulate_survey

from bacalc_bench import InputError, Study, run_study, workers
from bacalc_bench.analyses.head_to_head.computation import head_to_head
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.comparing import holm
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.measure import Measure

NAMES = ["x", "blurred", "faint"]


@pytest.fixture
def survey():
    """Three scores, from best to worst. The second has extreme values, and the third has ties."""
    survey = simulate_survey()
    random = np.random.default_rng(5)
    blurred = survey.x + 0.05 * survey.age + 0.5 * random.standard_t(2, len(survey))
    return survey.assign(blurred=blurred, faint=(0.3 * survey.x + random.normal(size=len(survey))).round())


def compare(survey, names=NAMES, design=None):
    return head_to_head({name: Measure(survey[name].to_numpy()) for name in names}, people_of(survey, design))


def capped(survey):
    return survey.assign(
        **{name: cap_extremes(survey[name].to_numpy(), survey.age.to_numpy()).values for name in NAMES}
    )


def test_differences_in_c_against_r(r, survey):
    expected = r(
        """function(d) { library(survival)
        a <- coxph(Surv(time, event) ~ x + age, d); b <- coxph(Surv(time, event) ~ blurred + age, d)
        c <- coxph(Surv(time, event) ~ faint + age, d); k <- concordance(a, b, c)
        contrasts <- rbind(c(1, -1, 0), c(1, 0, -1), c(0, 1, -1))
        difference <- contrasts %*% coef(k); se <- sqrt(diag(contrasts %*% vcov(k) %*% t(contrasts)))
        r <- cor(resid(lm(cbind(x, blurred, faint) ~ age, d)))
        cbind(difference, se, p.adjust(2 * pnorm(-abs(difference / se)), "holm"), r[lower.tri(r)]) }""",
        capped(survey),
    )
    same(compare(survey).pairs[["difference", "se", "p_holm", "residual_correlation"]], expected, 1e-9)


def test_the_design_based_difference_in_a_domain_against_r(r, survey):
    inside = capped(survey[survey.domain])
    expected = r(
        f"""function(d) {{ library(survival); design <- {R_DESIGN}; inside <- d[d$domain, ]
        of <- function(score) {{
          risk <- coxph(reformulate(c(score, "age"), "Surv(time, event)"), inside, weights = w)$linear.predictors
          concordancefit(Surv(inside$time, inside$event), risk, weights = inside$w, reverse = TRUE, influence = 1) }}
        a <- of("x"); b <- of("blurred")
        influence <- numeric(nrow(d)); influence[d$domain] <- (a$dfbeta - b$dfbeta) / inside$w
        difference <- a$concordance - b$concordance; se <- c(survey::SE(survey::svytotal(influence, design)))
        r <- cov.wt(resid(lm(cbind(x, blurred) ~ age, inside, weights = w)), inside$w, cor = TRUE)$cor[1, 2]
        c(difference, se, 2 * pt(-abs(difference / se), survey::degf(subset(design, domain))), r) }}""",
        survey.assign(blurred=inside.blurred),
    )
    found = compare(survey.assign(x=survey.x.where(survey.domain)), NAMES[:2], read_design(survey))
    same(found.pairs[["difference", "se", "p_holm", "residual_correlation"]].iloc[0], expected, 1e-9)


@pytest.mark.parametrize("in_survey", [False, True])
@pytest.mark.parametrize("prefix", ["", "capped_"])
def test_each_score_given_the_other_against_r(r, survey, in_survey, prefix):
    model = "survival::Surv(time, event) ~ x + blurred + age"
    fit = f"survey::svycoxph({model}, {R_DESIGN})" if in_survey else f"survival::coxph({model}, d)"
    data = capped(survey) if prefix else survey
    expected = r(f"function(d) {{ fit <- {fit}; cbind(coef(fit), sqrt(diag(vcov(fit))))[1:2, ] }}", data)
    given = compare(survey, design=read_design(survey) if in_survey else None).given.set_index(["method", "given"])
    same(given.loc[[("x", "blurred"), ("blurred", "x")], [f"{prefix}coefficient", f"{prefix}se"]], expected, 1e-7)


def test_the_methylation_clocks_of_nhanes(real):
    real("nhanes-dnam")
    study = Study(data=["nhanes-dnam"], scores=["GrimAge2Mort", "HorvathAge"], analyses=["head-to-head"])
    given = run_study(study).tables["head_to_head_given"]
    same(given[["n", "deaths", "coefficient"]], [[2532, 1361, 0.0806475], [2532, 1361, 0.0101531]], 1e-7)


def test_noise_neither_wins_nor_adds_beyond_chance(survey):
    """An acceleration of age plus noise is noise, and a rate that is age plus noise must gain nothing from age."""
    few = survey.head(400)
    runs = 60
    wins = 0
    additions = 0
    with workers(jobs=1):
        for seed in range(runs):
            noise = np.random.default_rng([seed, 1]).normal(size=(2, len(few)))
            found = compare(few.assign(noise=noise[0], aged=few.age + 5 * noise[1]), ["noise", "aged"])
            wins += (found.pairs["p_holm"] < 0.05).any()
            additions += (found.given["p_holm"] < 0.05).any()
    # With a true rate of 5%, more than 7 in 60 happens once in a hundred.
    assert wins <= 7
    assert additions <= 7


def test_the_order_of_scores_and_people_changes_nothing(survey):
    shuffled = compare(survey.sample(frac=1, random_state=0), NAMES[::-1])
    same(shuffled.pairs.select_dtypes(float), compare(survey).pairs.select_dtypes(float))


def test_a_copy_in_another_unit_is_the_same_score_and_is_not_tested(survey):
    found = compare(survey.assign(copy=5 - 12 * survey.x + survey.age), ["x", "copy", "faint"])
    assert found.pairs["same_score"].tolist() == [True, False, False]
    assert found.pairs["p_holm"].isna().tolist() == [True, False, False]
    assert len(found.given) == 4


def test_scores_are_compared_on_the_people_who_have_them_all(survey):
    gaps = survey.assign(x=survey.x.where(survey.index >= 100), faint=survey.faint.where(survey.index < 1300))
    found = compare(gaps)
    same(found.pairs["difference"], compare(survey.iloc[100:1300]).pairs["difference"])
    assert "1,200 followed people" in found.notes[0]


def test_a_score_of_other_people_is_left_out(survey):
    early = survey.index < 600
    apart = survey.assign(
        x=survey.x.where(~early), blurred=survey.blurred.where(early), faint=survey.faint.where(early)
    )
    found = compare(apart)
    assert found.scores["method"].tolist() == ["blurred", "faint"]
    assert found.notes[0].startswith("x is not compared")


def test_a_score_that_only_restates_age_is_left_out(survey):
    found = compare(survey.assign(echo=2 * survey.age), ["echo", "x", "faint"])
    assert found.scores["method"].tolist() == ["x", "faint"]
    assert found.notes[0].startswith("echo is not compared")


def test_an_infinite_score_is_capped_and_stays(survey):
    found = compare(survey.assign(x=survey.x.mask(survey.index == 0, np.inf)))
    assert set(found.scores["n"]) == {len(survey)}
    assert np.isfinite(found.given[["coefficient", "capped_coefficient"]]).all(axis=None)


def test_errors_are_widened_for_a_score_out_of_fold(survey):
    measures = {name: Measure(survey[name].to_numpy()) for name in NAMES[:2]}
    widened = head_to_head(measures | {"blurred": replace(measures["blurred"], widen=2)}, people_of(survey))
    usual = compare(survey, NAMES[:2])
    same(widened.pairs["se"] / usual.pairs["se"], [2])
    same(widened.given["capped_se"] / usual.given["capped_se"], [1, 2])


def test_too_few_events_are_refused(survey):
    with pytest.raises(InputError, match=r"needs 20 events.* at most 19 deaths"):
        compare(survey.assign(event=survey.event.where(survey.event.cumsum() < 20, 0)))


def test_one_score_is_refused(survey):
    with pytest.raises(InputError, match="at least two scores"):
        compare(survey, ["x"])


def test_in_a_survey_a_score_must_add_by_the_models_own_errors_too(r, survey):
    """With equal weights, those are the errors of the unweighted model."""
    few = survey.head(300).assign(w=3.0)
    by_model = r(
        """function(d) { fit <- survival::coxph(survival::Surv(time, event) ~ blurred + faint + age, d)
        unname(p.adjust(coef(summary(fit))[1:2, 5], "holm")) }""",
        capped(few),
    )
    weights_only = compare(few, NAMES[1:], Design(few.w.to_numpy())).given
    by_sandwich = holm(weights_only["capped_p"].to_numpy())
    same(np.log(weights_only["p_holm"]), np.log(np.maximum(by_model, by_sandwich)), 1e-5)
    assert (by_model > by_sandwich).any()
