"""The clocks that come with the package, held to values that were computed without it."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import P, csv, same

from bacalc_bench import BacalcWarning, InputError, get_method, load_model
from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.io.typed_formats import read_statistical
from bacalc_bench.methods.published.clock_file import built_in_definition
from bacalc_bench.methods.published.method import ClockFromFile, columns_by_name
from bacalc_bench.outcomes.discrimination import concordance

UNITS_OF_P = {"albumin": "g/L", "creatinine": "µmol/L", "glucose": "mmol/L", "crp": "mg/dL"}
PERSON = P | {"ggt": 25}
# The example of Bortz et al., under UK Biobank's field numbers.
EXAMPLE = {
    21003: 68,
    30600: 46.59,
    30610: 66.1,
    30670: 8.77,
    30690: 4.047,
    30700: 105.2,
    30720: 1.212,
    30750: 41.2,
    30710: math.exp(0.8754687),
    30730: math.exp(3.580737),
    30010: 4.17,
    30040: 89.2,
    30070: 14.8,
    30130: 0.5,
    30140: 6.7,
    30180: 11.7,
    30620: math.exp(2.98214),
    30740: 4.641,
    30050: 30.3,
    30090: 0.298,
    30270: 80.6,
    30830: math.exp(3.404525),
    30890: math.exp(4.592085),
    30290: 0.35,
    30110: 15.7,
    30630: 1.647,
}
EXAMPLES_SCORE = 68 + 1.531651
RARE_FIELDS = ["30270-0.0", "30830-0.0", "30890-0.0", "30290-0.0", "30110-0.0", "30630-0.0"]


@pytest.fixture
def example():
    return pd.DataFrame([{f"{field}-0.0": value for field, value in EXAMPLE.items()}])


def score_of_p(name, units=UNITS_OF_P, **changes):
    return get_method(name, units=units).predict(pd.DataFrame([PERSON | changes])).item()


@pytest.mark.parametrize(("name", "expected"), [("gold", 47.52602), ("gold-ukb", 46.39902), ("gold-light", 48.69101)])
def test_gold_and_light(name, expected):
    assert score_of_p(name) == pytest.approx(expected, abs=5e-6)


def test_light_converts_crp_before_its_logarithm():
    assert score_of_p("gold-light", UNITS_OF_P | {"crp": "mg/L"}, crp=1) == pytest.approx(48.69101, abs=5e-6)
    assert score_of_p("gold-light", crp=1) == pytest.approx(52.12, abs=0.005)


def test_golds_signs_are_not_those_of_the_authors_table():
    flipped = built_in_definition("gold").replace("-0.2032", "0.2032").replace("0.0608", "-0.0608")
    model = ClockFromFile(definition=flipped, units=UNITS_OF_P)
    assert model.predict(pd.DataFrame([PERSON])).item() == pytest.approx(56.68, abs=0.005)


def test_levines_file_alone_gives_the_published_clock():
    model = ClockFromFile(definition=built_in_definition("phenoage-levine"), units=UNITS_OF_P)
    assert model.predict(pd.DataFrame([P])).item() == pytest.approx(41.83811, abs=5e-6)


def test_bortzs_own_example(example):
    person = get_method("bortz").details(example).iloc[0]
    assert person["score"] == pytest.approx(EXAMPLES_SCORE, abs=5e-6)
    assert pd.isna(person["note"])


@pytest.mark.parametrize("name", ["gold", "gold-ukb", "gold-light"])
def test_an_undeclared_unit_that_is_not_the_clocks_is_refused(name):
    with pytest.raises(InputError, match=r"'creatinine'.*likely in µmol/L"):
        score_of_p(name, {"albumin": "g/L", "glucose": "mmol/L", "crp": "mg/dL"})


@pytest.mark.parametrize(
    ("field", "header", "value", "message"),
    [
        (30750, "hba1c", 5.9, "likely in %"),
        (30670, "serum urea", 35, "likely in mg/dL"),
        (30630, "apoa1", 160, "likely in mg/dL"),
        (30180, "lymph", 1.8, "lymph_count"),
        (30890, "Vitamin D total", 39, "needs the unit of 'Vitamin D total'"),
    ],
)
def test_bortz_refuses_a_doubtful_unit(example, field, header, value, message):
    with pytest.raises(InputError, match=message):
        get_method("bortz").predict(example.drop(columns=f"{field}-0.0").assign(**{header: value}))


def test_kidney_failure_in_declared_units_is_scored(example):
    ill = example.assign(**{"30670-0.0": 30})
    expected = EXAMPLES_SCORE - 10 * 0.029554872 * (30 - 8.77)
    assert get_method("bortz").predict(ill).item() == pytest.approx(expected, abs=5e-6)


def test_bortz_without_its_rare_markers_drops_their_terms_and_says_so(example):
    rare_terms = [
        0.006736204 * (80.6 - 83.6363269),
        0.292323186 * (3.404525 - 3.8202787),
        -0.265467867 * (4.592085 - 3.6052878),
        0.169234165 * (0.35 - 0.3988152),
        0.071527711 * (15.7 - 16.4543576),
        -0.185139395 * (1.647 - 1.5238771),
    ]
    with pytest.warns(BacalcWarning, match="Bortz clock is not the whole clock.*shbg, vitamin_d.*6 of its 25"):
        score = get_method("bortz").predict(example.drop(columns=RARE_FIELDS)).item()
    assert score == pytest.approx(EXAMPLES_SCORE - 10 * sum(rare_terms), abs=5e-6)


def test_a_blank_rare_marker_scores_as_an_absent_one(example):
    two = pd.concat([example, example.assign(**{"30830-0.0": np.nan})])
    scored = get_method("bortz").details(two)
    alone = get_method("bortz").details(example.drop(columns="30830-0.0"))
    assert scored["score"].iloc[1] == alone["score"].item()
    assert scored["note"].iloc[1] == "held at the clock's mean: shbg"
    assert pd.isna(scored["note"].iloc[0])


def test_the_command_line_says_that_bortz_is_not_whole(cli, example):
    example.drop(columns=RARE_FIELDS).to_csv("p.csv", index=False)
    done = cli("score", "p.csv", "--method", "bortz")
    assert "not the whole clock" in done.err
    assert csv(done.out)["bortz_note"].item() == "held at the clock's mean: 6 markers"


def test_bortz_needs_cystatin_c(example):
    with pytest.raises(InputError, match="Bortz clock needs cystatin_c"):
        get_method("bortz").predict(example.drop(columns="30720-0.0"))


def test_bortz_takes_a_detection_limit_for_crp_in_mg_per_dl(example):
    undetected = example.assign(**{"30710-0.0": 0})
    assert "crp_limit" in get_method("bortz").details(undetected)["note"].item()
    assert get_method("bortz", crp_limit=0.24).predict(undetected).item() == pytest.approx(EXAMPLES_SCORE, abs=5e-6)


def test_plateletcrit_follows_from_the_count_and_the_volume(example):
    counted = example.drop(columns="30090-0.0").assign(platelets=298, mpv=10)
    assert get_method("bortz").predict(counted).item() == pytest.approx(EXAMPLES_SCORE, abs=5e-6)


@pytest.mark.parametrize("name", ["phenoage-levine", "gold", "gold-ukb", "gold-light", "bortz"])
def test_the_formula_the_equation_and_a_saved_model_give_the_score(name, example, tmp_path):
    people = example.assign(wbc=6)
    model = get_method(name)
    scores = model.predict(people)
    fit = model.fits_["All"]
    sample = model.read(people)
    same(model.formula(fit).scores(columns_by_name(sample)), scores, 0)
    (equation,) = model.equations(fit)
    same(eval(equation.partition("=")[2], {"log": np.log, "log1p": np.log1p}, columns_by_name(sample)), scores)
    model.save(tmp_path / "model.json")
    same(load_model(tmp_path / "model.json").predict(people), scores, 0)
    assert all(unit in catalogue()[marker].conversions for marker, unit in sample.units.items())


@pytest.fixture(scope="module")
def linage2s_people(real, data_file):
    """The people of 2001-2002 on whom the clocks were compared with LinAge2, with their cystatin C."""
    people = real("nhanes-cdc-raw")
    cystatin = read_statistical(data_file("cdc/1999/SSCARD_A.xpt.gz"), ".xpt").set_index("SEQN")["SSCYST"]
    with_linage2 = pd.read_csv(data_file("../expected/linage2.csv"))["SEQN"]
    seqn = people["SEQN"].astype(int)
    people["cystatin_c"] = seqn.map(cystatin)
    return people[seqn.isin(with_linage2) & (people["year"] == 2001) & people["time"].notna()]


def harrells_c(name, people):
    scores = get_method(name).details(people)["score"].to_numpy()
    return concordance(scores, people["time"].to_numpy(), people["death"].to_numpy()).value


@pytest.mark.parametrize(("name", "expected"), [("phenoage-levine", 0.7907), ("gold", 0.7972)])
def test_harrells_c_in_2001(linage2s_people, name, expected):
    assert (len(linage2s_people), linage2s_people["death"].sum()) == (2374, 848)
    assert harrells_c(name, linage2s_people) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("name", "expected"), [("phenoage-levine", 0.7973), ("gold", 0.8039), ("bortz", 0.8013)])
def test_harrells_c_without_accidents(linage2s_people, name, expected):
    people = linage2s_people[(linage2s_people["cause"] != 4) & linage2s_people["cystatin_c"].notna()]
    assert (len(people), people["death"].sum()) == (2343, 819)
    assert harrells_c(name, people) == pytest.approx(expected, abs=5e-5)


def test_bortz_with_cystatin_c_at_its_mean_falls_under_age(linage2s_people):
    people = linage2s_people[(linage2s_people["cause"] != 4) & linage2s_people["cystatin_c"].notna()]
    assert harrells_c("bortz", people.assign(cystatin_c=0.900946)) == pytest.approx(0.773, abs=5e-4)
