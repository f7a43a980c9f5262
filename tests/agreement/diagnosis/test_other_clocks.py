"""Any published clock, and one from a user's file, is diagnosed as Levine's is."""

import numpy as np
import pytest

from bacalc_bench import get_method, load_model, verify

OWN_CLOCK = """
version = 1
add_age = true
multiplier = 10
[terms]
sbp = { coefficient = 0.02, unit = "mmHg", mean = 130 }
albumin = { coefficient = -0.05, unit = "g/L", mean = 43 }
crp = { coefficient = 0.08, unit = "mg/L", transform = "log", mean = 0.3 }
rdw = { coefficient = 0.2, unit = "%", mean = 13.4 }
"""


def causes(result):
    assert result.explained > 0.9999
    return {(cause.id, cause.marker) for cause in result.causes}


def gold(people, lymph=-0.2032, ggt=0.0608):
    """Hao et al. 2025, from the table of its coefficients."""
    blood_count = 0.3389 * people.mcv + 2.6445 * people.rdw + lymph * people.lymph + 0.4459 * people.wbc
    chemistry = 5.2691 * people.creatinine + 0.5797 * 0.05551 * people.glucose - 4.7358 * people.albumin
    return people.age + blood_count + chemistry + 0.026 * people.alp + ggt * people.ggt - 53.6287


@pytest.fixture
def with_ggt(people):
    return people.assign(ggt=np.random.default_rng(0).lognormal(3.1, 0.5, len(people)).round())


def test_two_flipped_signs_in_gold(with_ggt):
    result = verify(with_ggt, gold(with_ggt, lymph=0.2032, ggt=-0.0608), "gold")
    assert causes(result) == {("other-coefficient", "lymph"), ("other-coefficient", "ggt")}
    assert result.causes[0].text == "lymph's coefficient is 0.2032 where −0.2032 is published."


def test_gold_is_told_from_its_twin_without_a_name(with_ggt):
    assert verify(with_ggt, gold(with_ggt, ggt=-0.0608)).method == "gold"
    assert verify(with_ggt, get_method("gold-ukb").predict(with_ggt)).method == "gold-ukb"


def test_crp_in_the_wrong_unit_in_the_light_clock(people):
    rest = 8.3313 * people.creatinine + 0.827 * 0.05551 * people.glucose - 13.5298
    result = verify(people, people.age + rest + 5.7305 * np.log1p(10 * people.crp), "gold-light")
    assert causes(result) == {("crp-unit", "crp")}


@pytest.mark.parametrize("opened", [str, load_model])
def test_a_users_clock_is_compared_about_its_own_means(people, tmp_path, opened):
    path = tmp_path / "mine.toml"
    path.write_text(OWN_CLOCK)
    terms = 0.03 * (people.sbp - 130) - 0.05 * (10 * people.albumin - 43) + 0.08 * (np.log(10 * people.crp) - 0.3)
    result = verify(people, people.age + 10 * terms, opened(path))
    assert causes(result) == {("other-coefficient", "sbp"), ("marker-dropped", "rdw")}
    years = {cause.marker: cause.years for cause in result.causes}
    assert years["sbp"] == pytest.approx(0.1 * np.abs(people.sbp - 130).mean())
