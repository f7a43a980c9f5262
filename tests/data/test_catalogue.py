"""Headers as they arrive, and the ranges against illness, slips and real cohorts."""

import numpy as np
import pandas as pd
import pytest

from bacalc_bench.data.catalogue import catalogue, known_unit, parse_header, standard_unit
from bacalc_bench.data.cohorts.built_in import load_cohort
from bacalc_bench.data.cohorts.synthetic import Scenario, simulate_cohort

HEADERS = [
    ("ALP (U/L)", "alp", "U/L"),
    ("WBC [x10^9/L]", "wbc", "10^9/L"),
    ("platelets (/µL)", "platelets", "/µL"),
    ("creat_umol", "creatinine", "µmol/L"),
    ("alk.phos", "alp", None),
    ("hs-CRP (mg/l)", "crp", "mg/L"),
    ("LYMPH%", "lymph", "%"),
    ("LY %", "lymph", "%"),
    ("% Lymphocytes", "lymph", "%"),
    ("lymphpct", "lymph", "%"),
    ("Lymphocytes", "lymph", None),
    ("Lymphocytes/100 leukocytes in Blood by Automated count", "lymph", "%"),
    ("LYMPH#", "lymph_count", None),
    ("LY#", "lymph_count", None),
    ("Lymphs (Absolute)", "lymph_count", None),
    ("Lymphocytes (10^9/L)", "lymph_count", "10^9/L"),
    ("Lymphocytes, G/L", "lymph_count", "10^9/L"),
    ("LYMPH# (x10E3/uL)", "lymph_count", "10^9/L"),
    ("lymph_abs_k_ul", "lymph_count", "10^9/L"),
    ("NEUT#", "neutrophil_count", None),
    ("BA%", "basophils", "%"),
    ("RDW-CV", "rdw", None),
    ("RDW-SD", "rdw_sd", None),
    ("RDW (fL)", "rdw_sd", "fL"),
    ("HGB", "hemoglobin", None),
    ("HCT (L/L)", "hematocrit", "L/L"),
    ("PLT/uL", "platelets", "/µL"),
    ("RBC (T/L)", "rbc", "10^12/L"),
    ("WBC (G/L)", "wbc", "10^9/L"),
    ("Albumin (G/L)", "albumin", "g/L"),
    ("Albumin [Mass/volume] in Serum or Plasma", "albumin", None),
    ("Albumin..g.dL.", "albumin", "g/dL"),
    ("Albumin in g/L", "albumin", "g/L"),
    ("S-Albumin", "albumin", None),
    ("Albumin, urine (mg/L)", "urine_albumin", "mg/L"),
    ("CREA", "creatinine", None),
    ("Creatinine, Serum", "creatinine", None),
    ("Creatinine, micromol/L", "creatinine", "µmol/L"),
    ("Creatinine (mg/dL), serum", "creatinine", "mg/dL"),
    ("HbA1c (IFCC)", "hba1c", "mmol/mol"),
    ("HbA1c (NGSP)", "hba1c", "%"),
    ("Glucose, fasting", "glucose", None),
    ("Glucose (fasting, mmol/L)", "glucose", "mmol/L"),
    ("Glucose/mg/dL", "glucose", "mg/dL"),
    ("ALP / U/L", "alp", "U/L"),
    ("SGPT/ALT (IU/L)", "alt", "U/L"),
    ("SBP (mm Hg)", "sbp", "mmHg"),
    ("C-reactive protein (CRP) (mg/L)", "crp", "mg/L"),
    ("Ca (mg/dL)", "calcium", "mg/dL"),
    ("LBXSCR", "creatinine", "mg/dL"),
    ("lbdscrsi", "creatinine", "µmol/L"),
    ("LBXCRP", "crp", "mg/dL"),
    ("LBXHSCRP", "crp", "mg/L"),
    ("LBDLYMNO", "lymph_count", "10^9/L"),
    ("LB2SALSI", "albumin", "g/L"),
    ("LBXCRP (mg/L)", "crp", "mg/L"),
]
ILLNESS = [
    ("creatinine", 35, "mg/dL"),
    ("sodium", 100, "mmol/L"),
    ("sodium", 200, "mmol/L"),
    ("wbc", 0.01, "10^9/L"),
    ("wbc", 800, "10^9/L"),
    ("glucose", 2400, "mg/dL"),
    ("glucose", 19, "mg/dL"),
    ("glucose", 1.1, "mmol/L"),
    ("crp", 0, "mg/L"),
    ("crp", 0.01, "mg/L"),
    ("crp", 650, "mg/L"),
    ("lymph", 0, "%"),
    ("platelets", 1, "10^9/L"),
    ("hemoglobin", 1.8, "g/dL"),
    ("ast", 25_000, "U/L"),
    ("cpk", 500_000, "U/L"),
    ("triglycerides", 15_000, "mg/dL"),
]
SLIPS = [
    ("creatinine", 86.7, "mg/dL"),
    ("creatinine", 0.9, "µmol/L"),
    ("sbp", 888, "mmHg"),
    ("dbp", 0, "mmHg"),
    ("albumin", 0, "g/dL"),
    ("albumin", 4.5, "g/L"),
    ("rdw", 6.5, "%"),
    ("glucose", 5, "mg/dL"),
    ("glucose", 7, "mg/dL"),
    ("wbc", 0.006, "10^9/L"),
    ("crp", 1e-9, "mg/dL"),
    ("crp", 1e-9, "mg/L"),
    ("crp", -1, "mg/L"),
]


def understood(header):
    parsed = parse_header(header)
    return parsed.marker.name, parsed.unit


def impossible_values(people):
    """The values outside their range, by column. A column's unit is its header's, its source's or the evident one."""
    found = {}
    for header in people:
        parsed = parse_header(header)
        if parsed.marker is None or people[header].isna().all():
            continue
        declared = parsed.unit or people.attrs.get("units", {}).get(header)
        unit = declared or parsed.marker.evident_unit(people[header].median())
        values = people[header].to_numpy(float)
        outside = parsed.marker.impossible(values, unit or parsed.marker.unit)
        if outside.any():
            found[header] = values[outside]
    return found


@pytest.mark.parametrize(("header", "name", "unit"), HEADERS)
def test_a_header_gives_its_marker_and_unit(header, name, unit):
    assert understood(header) == (name, unit)


@pytest.mark.parametrize(
    "unit",
    ["×10³/µL", "10*9/L", "10E9/L", "K/uL", "thou/uL", "Gpt/L", "Tsd/µl", "x 10⁹/l", "10(3)/mcL", "10^9 cells/Litre"],
)
@pytest.mark.parametrize("pattern", ["WBC ({})", "WBC [{}]", "WBC, {}", "WBC {}", "WBC / {}"])
def test_the_spellings_of_a_cell_count(pattern, unit):
    assert understood(pattern.format(unit)) == ("wbc", "10^9/L")


@pytest.mark.parametrize(
    "header",
    [
        "30600-0.0",
        "f.30600.0.0",
        "p30600_i0",
        "participant.p30600_i0",
        "X30600.0.0",
        "n_30600_0_0",
        "albumin_f30600_0_0",
        "Albumin | Instance 0",
        "Albumin...Instance.0",
        "Albumin (30600-0.0)",
    ],
)
def test_uk_biobanks_export_styles(header):
    assert understood(header) == ("albumin", "g/L")
    assert parse_header(header).instance == 0


@pytest.mark.parametrize(
    "header",
    [
        "BA",
        "CA (years)",
        "Cholesterol/HDL",
        "BUN/Creatinine",
        "Direct bilirubin",
        "Non-HDL cholesterol",
        "Glucose (urine)",
        "Glucose 2h (mg/dL)",
        "Creatinine clearance",
        "Atypical lymphocytes (%)",
        "Total lymphocytes",
        "albumin_2",
        "S::creatinine",
        "p93",
        "",
    ],
)
def test_another_quantity_is_not_taken_for_a_marker(header):
    assert parse_header(header).marker is None


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Albumin (mg/L)", "albumin"),
        ("Albumin %", "albumin"),
        ("Creatinine (mg/24h)", "creatinine"),
        ("LYMPH% (10^9/L)", "lymph_count"),
        ("RDW-SD (%)", "rdw_sd"),
        ("LBXSAL (U/L)", "albumin"),
    ],
)
def test_a_unit_that_the_marker_cannot_have_makes_it_another_variable(header, name):
    assert parse_header(header).marker is None
    assert parse_header(header).resembles.name == name


def test_g_per_litre_is_read_with_its_marker():
    assert standard_unit("G/L", catalogue()["wbc"]) == "10^9/L"
    assert standard_unit("G/L", catalogue()["albumin"]) == "g/L"


@pytest.mark.parametrize("marker", catalogue().values(), ids=list(catalogue()))
def test_every_name_in_an_entry_leads_back_to_it(marker):
    for name in (marker.name, marker.label, *marker.aliases):
        assert parse_header(name).marker is marker
    for name in (marker.name, *marker.abbreviations):
        for unit in marker.conversions:
            assert understood(f"{name} ({unit})") == (marker.name, unit)
    for variable, unit in marker.cdc.items():
        assert unit in marker.conversions
        assert understood(variable) == (marker.name, unit)
    for number, field in marker.uk_biobank.items():
        assert field.unit in marker.conversions
        assert understood(f"{number}-0.0") == (marker.name, field.unit)
        assert understood(f"{field.title} | Instance 0") == (marker.name, field.unit)
        assert parse_header(field.title).marker is marker


def test_the_catalogue_is_consistent():
    for marker in catalogue().values():
        assert all(parse_header(name).marker is marker for name in (marker.name, marker.label, *marker.aliases))
        assert all(known_unit(unit) == unit for unit in marker.conversions)
        assert marker.typical is None or marker.evident_unit(marker.typical) == marker.unit
    assert catalogue()["hba1c"].convert(48.0, "mmol/mol", "%") == pytest.approx(6.5, abs=0.05)
    assert catalogue()["glucose"].convert(7.0, "mmol/L", "mg/dL") == pytest.approx(126, abs=0.2)


def test_only_crp_and_vitamin_d_have_no_typical_value():
    assert [name for name, marker in catalogue().items() if marker.typical is None] == ["crp", "vitamin_d"]


@pytest.mark.parametrize(("name", "value", "unit"), ILLNESS)
def test_real_illness_is_possible(name, value, unit):
    assert not catalogue()[name].impossible(np.array([value, np.nan]), unit).any()


@pytest.mark.parametrize(("name", "value", "unit"), SLIPS)
def test_a_slip_is_impossible(name, value, unit):
    assert catalogue()[name].impossible(np.array([value]), unit).all()


@pytest.mark.parametrize("name", ["nhanes3", "nhanes3-hd", "nhanes4"])
def test_bioages_cohorts_lose_nothing(real, name):
    assert impossible_values(real(name)) == {}


@pytest.mark.parametrize("name", ["flchain", "pbc", "pbcseq", "heart_failure"])
def test_the_clinical_cohorts_lose_nothing(data_file, name):
    assert impossible_values(pd.read_csv(data_file(f"cohorts/{name}.csv"))) == {}


@pytest.mark.parametrize("name", ["nhanes-cdc", "nhanes-cdc-raw"])
def test_the_cdcs_files_lose_only_their_known_errors(real, name):
    found = impossible_values(real(name))
    assert (found.pop("dbp") < 20).all()
    listed = {header: list(values) for header, values in found.items()}
    assert listed == {"rdw": [6.3], "mcv": [35.4], "chol_biochem": [6], "ldh": [4]}


def test_the_demo_loses_nothing():
    assert impossible_values(load_cohort("demo")) == {}


def test_a_large_simulated_cohort_loses_only_what_its_normal_noise_takes_to_zero_or_below():
    found = impossible_values(simulate_cohort(Scenario(people=500_000)))
    assert all((values <= 0).all() for values in found.values())
