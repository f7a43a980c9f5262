"""Building PPA from end to end, on a user's cohort that has one marker of pure noise."""

import subprocess
import sys

import pytest

from bacalc_bench import InputError, Study, run_study


def minimal_size(results):
    rounds = results.tables["ppa_elimination"].set_index("variables")
    return rounds["minimal"].idxmax()


def test_selection_keeps_real_markers_and_drops_noise(ppa_results):
    kept = ppa_results.tables["ppa_selection"].set_index("variable")["kept"]
    assert kept[["sbp", "bun", "hba1c"]].all()
    assert not kept["noise"]


def test_all_six_models_learn_age(ppa_results):
    models = ppa_results.tables["ppa_models"]
    assert len(models) == 6
    assert models["r_squared"].min() > 0.3


def test_the_minimal_model_is_the_smallest_within_one_per_cent_of_the_full(ppa_results):
    r_squared = ppa_results.tables["ppa_elimination"].set_index("variables")["r_squared"]
    needed = 0.99 * r_squared.iloc[0]
    size = minimal_size(ppa_results)
    assert r_squared[size] >= needed
    assert r_squared[size - 1] < needed


def test_the_minimal_clock_has_as_many_markers_as_the_minimal_model(ppa_results):
    assert len(ppa_results.scored["ppa-minimal"].sample.names) == minimal_size(ppa_results)


def test_other_methods_get_the_selected_markers(ppa_results):
    assert ppa_results.scored["kdm"].sample.names == ppa_results.scored["ppa"].sample.names


def test_the_minimal_clock_is_no_variant_of_the_full_one(ppa_results):
    assert ppa_results.scored["ppa-minimal"].setup.entry.family != ppa_results.scored["ppa"].setup.entry.family


@pytest.mark.parametrize("keys", [{"by": "sex"}, {"train": ["demo"]}])
def test_groups_and_other_training_people_are_refused(ml, keys):
    with pytest.raises(InputError, match="neither --by nor --train"):
        run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], **keys))


def test_too_few_people_are_refused(ml):
    with pytest.raises(InputError, match="needs 500 people"):
        run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], where={"age": (20, 25)}))


WITHOUT_THE_EXTRA = """
import sys

for module in ("xgboost", "numba", "optuna", "umap"):
    sys.modules[module] = None  # Python then takes it for absent.

from bacalc_bench import Study, Unavailable, run_study

try:
    run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"]))
except Unavailable as error:
    print(error)
"""


def test_without_the_extra_the_message_says_what_to_install():
    outcome = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True, check=True)
    assert 'pip install ".[ml]"' in outcome.stdout


def test_the_methods_paragraph_names_ppa_once(ppa_results):
    (section,) = [section for section in ppa_results.sections if section.title == "Fitted equations"]
    assert section.methods[0].lower().count("personalized physiological age") == 1
