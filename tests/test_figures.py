import io
from itertools import combinations, product

import matplotlib.text
import pandas as pd
import pytest
from helpers import LONG_NAME
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from pypdf import PdfReader

from bacalc_bench import (
    InputError,
    Scenario,
    Study,
    figures,
    load_cohort,
    register_method,
    run_study,
    simulate_cohort,
    simulation_study,
    write_results,
)
from bacalc_bench.analyses.comparison.computation import TwoColumns
from bacalc_bench.methods import registry
from bacalc_bench.report.section import Picture
from bacalc_bench.report.style import styled

OF_STUDIES = [
    "against_age",
    "accelerations",
    "against_reference",
    "bland_altman",
    "subgroup_bias",
    "forest",
    "survival_curves",
    "deciles",
    "risk_calibration",
    "leaderboard",
    "head_to_head",
]
OF_MODELS = ["marker_curves", "kdm_curves", "blocks", "block_markers", "hidden_values"]
OF_OTHERS = ["Plate", "imputers", "correlation_matrix", "two_columns", "simulation_errors", "timings", *OF_MODELS]
OF_TWO_VISITS = ["reliability", "noise_shares", "sensitivity"]
OF_TRIALS = ["trajectories", "trial_effects", "exposure_classes", "exposure_curves"]
OF_PPA = [name for name in figures.__all__ if name not in OF_STUDIES + OF_OTHERS + OF_TWO_VISITS + OF_TRIALS]
WIDTHS = {"single": 89, "double": 183}


@pytest.fixture(scope="module", params=["2 methods", "10 methods with long names"])
def results(request):
    methods = ["pca-dubina", "kdm"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "_entries", dict(registry._entries))
        if request.param.startswith("10"):
            methods += ["kdm-bacalc", "r:kdm", "phenoage", "phenoage-levine", "hd"]
            for number in range(3):
                name = f"{LONG_NAME} {number}"
                register_method(name, lambda data, train, n=number: data["age"] + (n + 1) * (data["bun"] - 15))
                methods.append(name)
        analyses = ["agreement", "survival", "leaderboard", "head-to-head"]
        return run_study(Study(data=["demo"], methods=methods, analyses=analyses, folds=2))


@pytest.fixture(scope="module")
def competing_results(tmp_path_factory):
    people = load_cohort("demo")
    people[LONG_NAME] = people["death"] * (people.index % 2)
    path = tmp_path_factory.mktemp("competing") / "people.csv"
    people.to_csv(path, index=False)
    follow_up = {"time": "time", "time_unit": "months", "event": LONG_NAME, "competing": ["death"]}
    analyses = ["survival", "head-to-head"]
    return run_study(Study(data=[path], methods=["pca-dubina", "kdm"], analyses=analyses, **follow_up))


def check(plate, width):
    """It has the right width, a caption with n and source data, and no text is cut off or lies on other text."""
    assert plate.get_figwidth() * 25.4 == pytest.approx(WIDTHS[width]) and "n = " in plate.caption and len(plate.source)
    drawn, draw = [], matplotlib.text.Text.draw

    def noting(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn.append((text.get_text(), text.get_window_extent(renderer).padded(-1)))

    with styled(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(matplotlib.text.Text, "draw", noting)
        plate.set_dpi(200)
        FigureCanvasAgg(plate).draw()
    assert [text for text, box in drawn if not (plate.bbox.contains(*box.min) and plate.bbox.contains(*box.max))] == []
    assert [(a, b) for (a, one), (b, other) in combinations(drawn, 2) if one.overlaps(other)] == []


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", OF_STUDIES)
def test_a_studys_figures(results, name, width):
    check(getattr(figures, name)(results, width), width)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", ["forest", "survival_curves", "risk_calibration", "head_to_head"])
def test_figures_where_events_compete(competing_results, name, width):
    plate = getattr(figures, name)(competing_results, width)
    check(plate, width)
    assert LONG_NAME in plate.caption


@pytest.mark.parametrize("width", WIDTHS)
def test_the_figures_of_reliability_and_sensitivity(demo, tmp_path, width):
    first = demo.assign(day=0)
    pd.concat([first, first.assign(day=14, sbp=first["sbp"].round(-1))]).to_csv(tmp_path / "twice.csv", index=False)
    analyses = ["reliability", "sensitivity"]
    results = run_study(Study(data=[tmp_path / "twice.csv"], visit="day", methods=["kdm"], analyses=analyses))
    for name in OF_TWO_VISITS:
        check(getattr(figures, name)(results, width), width)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_figures_of_a_trial_and_of_exposures(tmp_path, width):
    people = simulate_cohort(Scenario(people=300, visits=3, arms=3, effect=-2))
    people["arm"] = people["arm"].str.replace("treatment", LONG_NAME)
    people[LONG_NAME] = people["crp"] ** 3
    people.to_csv(tmp_path / "trial.csv", index=False)
    trial = {"visit": "month", "arm": "arm", "control": "control"}
    exposures = {"exposures": ["arm", LONG_NAME, "sbp"], "adjust": ["bun"]}
    scores = {"methods": ["kdm"], "scores": ["clock:age", "true_rate:rate"]}
    results = run_study(Study(data=[tmp_path / "trial.csv"], analyses=["trajectories"], **trial, **exposures, **scores))
    for name in OF_TRIALS:
        check(getattr(figures, name)(results, width), width)


def test_every_figure_of_a_report_has_its_public_function(results, ppa_results):
    blocks = [block for found in (results, ppa_results) for section in found.sections for block in section.blocks]
    assert {block.name for block in blocks if isinstance(block, Picture)} == {*OF_STUDIES, *OF_PPA}


def test_a_figure_that_the_study_lacks_is_named(results):
    with pytest.raises(InputError, match="no figure 'imputers'"):
        figures.imputers(results)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_figure_of_imputers(width):
    results = run_study(Study(data=["demo"], methods=["pca-dubina", "kdm"], analyses=["imputers"]))
    check(figures.imputers(results, width), width)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_correlation_matrix(real, width):
    real("nhanes3")
    check(figures.correlation_matrix(run_study("nhanes-bioage"), width), width)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", OF_PPA)
def test_ppas_figures(ppa_results, name, width):
    check(getattr(figures, name)(ppa_results, width), width)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_other_figures(width):
    people = load_cohort("demo")
    for other in ("age", "true_age"):
        check(
            figures.two_columns(
                TwoColumns.of((LONG_NAME, other), people["age"].to_numpy(), people[other].to_numpy()), width
            ),
            width,
        )
    check(figures.simulation_errors(simulation_study(Scenario(people=300), replicates=2), width), width)
    timings = pd.DataFrame(
        {
            "method": ["kdm", "kdm", "hd"],
            "n": [1000, 55081, 1000],
            "seconds": [0.001, 0.003, 0.002],
            "bioage_seconds": [0.1, 40, None],
        }
    )
    check(figures.timings(timings.astype({"bioage_seconds": float}), width), width)


def test_the_figures_of_fitted_models():
    blocks = {"kidney": ["bun", "creatinine"], LONG_NAME: ["sbp"]}
    of_stack = run_study(Study(data=["demo"], blocks=blocks, analyses=[]))
    curved = {"methods": ["gam-age", "kdm-spline"], "markers": ["sbp", "bun", "rdw"]}
    of_curves = run_study(Study(data=["demo"], analyses=["imputers"], **curved))
    for name, width in product(OF_MODELS, WIDTHS):
        check(getattr(figures, name)(of_stack if name.startswith("block") else of_curves, width), width)


def test_text_is_shown_as_typed():
    plate = figures.two_columns(TwoColumns.of(("$a^2$", "<b>"), *load_cohort("demo")[["age", "true_age"]].to_numpy().T))
    plate.savefig(image := io.StringIO(), format="svg")
    assert "$a^2$ minus &lt;b&gt;" in image.getvalue()


def test_exports(tmp_path):
    study = Study(
        data=["demo"],
        methods=["pca-dubina", "kdm"],
        analyses=["agreement"],
        figures=["pdf", "svg", "png", "tiff"],
        width="single",
    )
    write_results(run_study(study), tmp_path)
    documents = list(tmp_path.glob("figures/*.pdf"))
    assert len(documents) == 5
    for path in documents:
        (page,) = PdfReader(path).pages
        assert float(page.mediabox.width) / 72 * 25.4 == pytest.approx(89, abs=0.01) and path.stat().st_size < 500_000
        assert "years" in page.extract_text()
        for font in page["/Resources"]["/Font"].values():
            assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
        for suffix in (".png", ".tiff"):
            with Image.open(path.with_suffix(suffix)) as image:
                assert image.info["dpi"][0] == pytest.approx(300, abs=0.1) and image.width == 1051
        assert "<text" in path.with_suffix(".svg").read_text() and "n = " in path.with_suffix(".txt").read_text()
        assert len(pd.read_csv(path.with_suffix(".csv")))
