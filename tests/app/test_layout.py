"""Every field has a label, and nothing is cut off."""

import io

from helpers import LONG_NAME, optional

from bacalc_bench import __version__, run_study, write_results

optional("shiny")
expect = optional("playwright.sync_api").expect
QUESTIONS = optional("bacalc_bench.app.questions").QUESTIONS
UNLABELLED = """() => [...document.querySelectorAll('input, select, textarea')]
    .filter(control => ![...control.labels].some(label => label.textContent.trim()))
    .map(control => control.outerHTML)"""
BEYOND_THE_EDGE = """() => [...document.querySelectorAll('main *')]
    .filter(part => part.checkVisibility() && part.getBoundingClientRect().right > innerWidth)
    .map(part => part.outerHTML.slice(0, 80))"""


def beyond_the_edge(page):
    """What is cut off on a desktop or on a phone."""
    parts = []
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        parts += page.evaluate(BEYOND_THE_EDGE)
    return parts


def test_every_screen_is_labelled_and_fits(open_tab, people, save):
    tab = open_tab(save(people.rename(columns={"true_age": LONG_NAME.replace(" ", "_")}), f"{LONG_NAME}.csv"))
    tab.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for question in QUESTIONS:
        tab.ask(question)
        assert tab.page.evaluate(UNLABELLED) == []
        assert beyond_the_edge(tab.page) == []
    tab.ask("score")
    tab.set(details="yes", methods=["kdm", "pca-dubina", "kdm-bioage", "hd"])
    tab.run()
    assert beyond_the_edge(tab.page) == []


def test_the_whole_report_is_printed_with_the_page(open_tab, people, save):
    pypdf = optional("pypdf")
    tab = open_tab(save(people))
    tab.ask("verify")
    tab.set(column="true_age", against="kdm")
    tab.run()
    expect(tab.page.locator(".on-paper")).to_contain_text("Provenance")
    printed = " ".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(tab.page.pdf())).pages)
    assert "Are my own scores right?" in printed
    assert printed.count("FAIL") == tab.report.inner_text().count("FAIL")
    assert f"with bacalc-bench {__version__}" in printed


def test_the_report_needs_no_network_and_fits_a_phone(browser, tmp_path):
    report = write_results(run_study("demo"), tmp_path).as_uri()
    asked = []
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report, wait_until="networkidle")
    assert [url for url in asked if not url.startswith("data:")] == [report]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
