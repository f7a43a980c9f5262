"""The page as a browser shows and prints it, and the files beside it."""

import io
import json
import math
import re

import pandas as pd
import pytest
from pypdf import PdfReader
from pypdf.generic import ContentStream

from bacalc_bench import Study, run_study, write_results
from bacalc_bench.report.style import SHEET_HEIGHT
from bacalc_bench.study.results import study_document

CUT_OFF = """() => [...document.querySelectorAll('main *')]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1 && e.clientWidth)
    .map(e => e.closest('[id]').id)"""
LINES_OF_TEXT = """cell => {
    const text = new Range();
    text.selectNodeContents(cell);
    return text.getClientRects().length;
}"""


@pytest.fixture(scope="module")
def crowded_folder(crowded, tmp_path_factory):
    return write_results(crowded, tmp_path_factory.mktemp("crowded_report")).parent


@pytest.fixture(params=["small_folder", "crowded_folder"])
def folder(request):
    return request.getfixturevalue(request.param)


def opened(browser, folder, width=1280):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((folder / "report.html").as_uri())
    return page


def test_the_first_screen_holds_the_answers_and_the_ranking(browser, folder):
    page = opened(browser, folder)
    for part in page.locator(".answer, #ranking").all():
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 800
    assert "predict death" in page.locator(".answer").first.inner_text()


def test_the_ranking_follows_the_gain_in_c(browser, small, small_folder):
    gains = small.tables["concordance"].set_index("method")["gain"]
    labels = {"kdm": "KDM [+1 identical]", "pca-dubina": "PCA-Dubina", "hd": "HD"}
    best_first = sorted(labels, key=lambda name: -gains[name])
    shown = opened(browser, small_folder).locator("#ranking td.name").all_inner_texts()
    assert shown == [labels[name] for name in best_first]


def test_terms_are_explained_once_and_on_the_first_screen_if_it_uses_them(browser, small_folder):
    page = opened(browser, small_folder)
    explained = page.locator("dt").all_inner_texts()
    assert len(explained) == len(set(explained))
    assert {"KDM:", "HD:", "Hazard ratio:", "C:"} <= set(page.locator("#summary dt").all_inner_texts())
    assert "Limits of agreement:" in explained


def test_code_names_stand_only_in_the_table_of_what_ran_and_in_listings(browser, small_folder):
    page = opened(browser, small_folder)
    assert "kdm-bioage" in page.locator("#table-methods").inner_text()
    page.evaluate("document.querySelectorAll('#table-methods, pre, style').forEach(e => e.remove())")
    assert re.findall(r"\b(?:kdm|pca-dubina|hd)\b", page.locator("body").text_content()) == []


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_is_cut_off(browser, folder, width):
    page = opened(browser, folder, width)
    page.evaluate("document.querySelectorAll('.folded input').forEach(box => box.checked = true)")
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_long_table_opens_by_a_tick(browser, crowded_folder):
    table = opened(browser, crowded_folder).locator("#table-hazard_ratios")
    assert not table.locator(".parts").is_visible()
    table.locator("input").check()
    assert table.locator(".parts").is_visible()


def test_in_print_no_text_is_under_7_points_and_no_table_leaves_the_paper(browser, folder):
    page = opened(browser, folder)
    sizes = {}

    def note_size(text, matrix, text_matrix, font, size):
        if text.strip():
            sizes[text] = size * math.hypot(*matrix[:2]) * math.hypot(*text_matrix[:2])

    for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages:
        sheet.extract_text(visitor_text=note_size)
    assert any("Follow-up (years)" in text for text in sizes), "The figures' text is not among what was measured."
    assert min(sizes.values()) >= 7
    # Chromium shrinks the whole of a page that is too wide, which the sizes would show; and it cuts off the rest.
    page.set_viewport_size({"width": round(184 / 25.4 * 96), "height": 800})
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []


def test_on_a_phone_the_ranking_keeps_a_short_name_whole(browser, tmp_path):
    study = Study(data=["demo"], scores=["albumin:score", "bun:score"], methods=[], analyses=["survival"])
    folder = write_results(run_study(study), tmp_path).parent
    name = opened(browser, folder, width=390).locator("#ranking td.name", has_text="albumin")
    assert name.evaluate(LINES_OF_TEXT) == 1


def test_in_print_a_short_table_is_not_split(browser, small_folder):
    page = opened(browser, small_folder)
    page.emulate_media(media="print")
    assert page.locator("#table-concordance").evaluate("table => getComputedStyle(table).breakInside") == "avoid"


def resolutions(path):
    """The dots per inch, across and down, of every image in a PDF, from the size at which it is placed."""
    reader = PdfReader(path)
    (sheet,) = reader.pages
    found = []
    placing = None
    for operands, operator in ContentStream(sheet.get_contents(), reader).operations:
        if operator == b"cm":
            placing = [float(operand) for operand in operands]
        elif operator == b"Do":
            drawn = sheet["/Resources"]["/XObject"][operands[0]]
            if drawn["/Subtype"] == "/Image":
                found += [72 * drawn["/Width"] / abs(placing[0]), 72 * drawn["/Height"] / abs(placing[3])]
    return found


def test_images_in_pdfs_have_300_dpi(small_folder):
    found = [dpi for path in small_folder.glob("figures/*.pdf") for dpi in resolutions(path)]
    assert found
    assert min(found) >= 300 - 1e-6


@pytest.mark.parametrize("name", ["shap_summary", "importance_by_age", "dependence_by_age", "cluster_signatures"])
def test_images_in_ppas_pdfs_have_300_dpi(ppa_results, name, tmp_path):
    ppa_results.figure(name).savefig(tmp_path / "figure.pdf")
    assert min(resolutions(tmp_path / "figure.pdf")) >= 300 - 1e-6


@pytest.mark.parametrize("name", ["against_reference", "bland_altman", "risk_calibration"])
@pytest.mark.parametrize("width", ["single", "double"])
def test_agreement_panels_are_square(small, name, width):
    for axes in small.figure(name, width).axes:
        assert axes.bbox.width == pytest.approx(axes.bbox.height)


@pytest.mark.parametrize("name", ["survival_curves", "forest", "deciles", "risk_calibration"])
@pytest.mark.parametrize("study", ["small", "crowded"])
def test_single_column_survival_figures_fit_a_page(request, study, name):
    assert request.getfixturevalue(study).figure(name, "single").get_figheight() <= SHEET_HEIGHT + 1e-9


def test_files_keep_code_names_and_a_row_for_each_method(small, small_folder):
    methods = list(small.scored)
    assert list(pd.read_csv(small_folder / "tables/concordance.csv")["method"]) == methods
    assert list(pd.read_csv(small_folder / "figures/forest.csv")["method"].unique()) == methods
    stored = json.loads((small_folder / "results.json").read_text("utf-8"))
    assert list(pd.DataFrame(stored["tables"]["concordance"])["method"]) == methods


def test_latex_has_display_names_and_shared_rows(small_folder):
    rows = (small_folder / "tables/concordance.tex").read_text("utf-8").split(r"\midrule")[1]
    assert re.findall(r"^(.+?) &", rows, re.MULTILINE) == ["PCA-Dubina", "KDM {[}+1 identical]", "HD"]


def test_only_comparisons_with_bioage_stand_under_its_name(small):
    assert [question for question in study_document(small).verdicts if "BioAge" in question] == []


def test_a_study_without_analyses_still_says_something():
    (answer,) = study_document(run_study(Study(data=["demo"], methods=["kdm"], analyses=[]))).answers
    assert answer.text.startswith("KDM correlates with age")
