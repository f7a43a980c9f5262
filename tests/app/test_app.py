"""The app and the report, in headless Chromium."""

import http.client
import os
import re
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from helpers import PANEL, chromium, optional

from bacalc_bench import get_method, run_study, write_results

optional("shiny")
playwright = optional("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=45_000)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium(), args=QUIET)


class App(NamedTuple):
    """A running app's address, and the folder that holds its temporary files."""

    address: str
    folder: Path


@contextmanager
def serving(folder, **variables):
    """Start the app in a process of its own, with some more environment variables, and give its address."""
    command = [sys.executable, "-m", "bacalc_bench", "app", "--port", "0", "--no-browser"]
    environment = {**os.environ, "TMPDIR": str(folder), **variables}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield announced_address(process.stderr)
        finally:
            process.terminate()


def announced_address(messages):
    for line in messages:
        address = re.search(r"http://\S+", line)
        if address:
            return address[0]
    raise AssertionError("The app stopped before it gave its address.")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    with serving(folder) as address:
        yield App(address, folder)


@pytest.fixture
def tab(browser, app):
    """Opens tabs, and fails if any of them asks for anything but the app."""
    context = browser.new_context()
    asked = []
    context.on("request", lambda request: asked.append(request.url))

    def open_tab(*files, address=app.address):
        page = context.new_page()
        page.goto(address)
        page.wait_for_function("window.Shiny?.shinyapp?.isConnected()")
        if files:
            page.set_input_files("#files", files)
        return page

    yield open_tab
    context.close()
    assert {urlsplit(url).hostname for url in asked} <= {"127.0.0.1", None}


def download(page, button):
    expect(page.locator(button)).to_have_attribute("href", re.compile("download"))
    with page.expect_download(timeout=90_000) as started:
        page.click(button)
    return Path(started.value.path())


def run(page):
    page.click("#run")
    report = page.frame_locator("#report iframe").locator("main")
    expect(report).to_contain_text("Verdicts")
    return report


def test_from_upload_to_the_command_lines_scores(tab, cli, demo):
    people = demo.head(400).assign(id=[f"{number:05d}" for number in range(400)])
    people.to_csv("visit 1.csv", sep=";", decimal=",", index=False)
    page = tab("visit 1.csv")
    expect(page.locator("#preview")).to_contain_text("400 rows and 19 columns")
    page.select_option("#time", label="time")
    page.click("#run")
    expect(page.locator("#error_time_unit")).to_contain_text("Follow-up needs")
    page.select_option("#time_unit", "months")
    page.select_option("#event", label="death")
    expect(run(page)).to_contain_text("predicts death")
    scores = download(page, "#scores").read_bytes()
    assert cli("score", "visit 1.csv", "--method", "pca-dubina,kdm").out.encode() == scores
    Path("study.toml").write_bytes(download(page, "#study_file").read_bytes())
    assert cli("run", "study.toml", "--out", "again").status == 0
    assert Path("again/scores.csv").read_bytes() == scores
    with zipfile.ZipFile(download(page, "#everything")) as archive:
        assert {"figures/forest.pdf", "figures/forest.csv", "report.html"} <= set(archive.namelist())


def test_a_bad_file_shows_its_message_beside_its_field(tab, tmp_path):
    empty = tmp_path / "empty.csv"
    empty.write_text("age,crp\n")
    page = tab(empty)
    expect(page.locator("#error_data")).to_have_text("empty.csv has a header but no rows.")
    limits = tmp_path / "limits.csv"
    limits.write_text("age,crp,sbp\n50,1.5,120\n60,<0.2,130\n")
    page.set_input_files("#files", limits)
    page.click("#run")
    expect(page.locator("#error_markers")).to_contain_text(
        "limits.csv, row 3, column 'crp': '<0.2' is a detection limit"
    )
    expect(page.locator("#error_data")).to_be_empty()


def test_the_form_has_a_way_past_each_refusal(tab, tmp_path, demo):
    people = demo.head(200)[["age", "sbp", "glucose", "bun", "time", "death"]].rename(columns={"bun": "Hst N"})
    people = people.assign(id=[*range(199), 0], visit=[*[1] * 199, 2])
    people.loc[199, ["age", "time", "death"]] = people.loc[0, ["age", "time", "death"]]
    people.loc[::10, "glucose"] = 888
    people.to_csv(tmp_path / "messy.csv", index=False)
    page = tab(tmp_path / "messy.csv")
    expect(page.locator("#preview")).to_contain_text("Hst N")
    page.click("text=How to read the files")
    page.fill("#rename", "Hst N=bun")
    page.locator("#rename").blur()
    expect(page.locator("#markers")).to_contain_text("bun")
    page.select_option("#time", label="time")
    page.select_option("#time_unit", "months")
    page.select_option("#event", label="death")
    page.click("#run")
    expect(page.locator("#error_markers")).to_contain_text("“All values are real”")
    page.click("summary:text('All values are real')")
    page.locator("#real").get_by_label("glucose").check()
    page.click("#run")
    expect(page.locator("#error_run")).to_contain_text("“Date or number of the visit”")
    page.select_option("#visit", label="visit")
    expect(run(page)).to_contain_text("rest on 199 people")


def test_names_show_as_typed(tab, tmp_path, demo):
    names = {"sbp": "<img src=x onerror=document.title='run'>", "bun": "cost in $ and $"}
    path = tmp_path / "names.csv"
    demo.head(200).rename(columns=names).to_csv(path, index=False)
    page = tab(path)
    for name in names.values():
        page.locator("#markers").get_by_label(name).check()
        expect(page.locator("#preview")).to_contain_text(name)
    report = run(page)
    for name in names.values():
        expect(report).to_contain_text(name)
    assert page.title() == "bacalc-bench"


def test_a_live_r_method(bioage, tab, tmp_path):
    with serving(tmp_path, BACALC_BENCH_BIOAGE="live") as address:
        page = tab(address=address)
        page.select_option("#source", "demo")
        expect(run(page)).to_contain_text("kdm matches BioAge (r:kdm, live)")


def test_verifying_a_column(tab, tmp_path, demo):
    people = demo[["age", *PANEL]].dropna()
    mine = get_method("kdm", markers=PANEL, r_char="signed").fit(people).predict(people)
    path = tmp_path / "mine.csv"
    people.assign(mine=mine).to_csv(path, index=False)
    page = tab(path)
    expect(page.locator("#run")).to_be_visible()
    page.get_by_role("tab", name="Verify a column").click()
    page.select_option("#column", label="mine")
    page.click("#verify")
    expect(page.frame_locator("#verification iframe").locator("#verdicts")).to_contain_text("signed-r-char")


def test_tabs_are_apart_and_uploads_go_when_they_close(tab, app, tmp_path):
    pages = {}
    for word in ("apples", "pears"):
        path = tmp_path / "same name.csv"
        path.write_text(f"age,{word}\n50,1\n")
        pages[word] = tab(path)
        expect(pages[word].locator("#preview")).to_contain_text(word)
    expect(pages["apples"].locator("body")).not_to_contain_text("pears")

    def kept(word):
        return [path for path in app.folder.rglob("*.csv") if word in path.read_text()]

    assert kept("apples")
    pages["apples"].close()
    for _ in range(100):
        time.sleep(0.1)
        if not kept("apples"):
            break
    assert not kept("apples")
    assert kept("pears")


def test_a_method_that_names_code_is_refused(tab, tmp_path):
    page = tab()
    page.select_option("#source", "demo")
    expect(page.locator("#run")).to_be_visible()
    page.evaluate("document.querySelector('#methods input:not(:checked)').value = 'py:os:getcwd'")
    page.locator("#methods input[value='py:os:getcwd']").check()
    page.click("#run")
    expect(page.locator("#error_methods")).to_have_text("Choose a method from the list.")


@pytest.mark.parametrize(
    ("headers", "status"),
    [({}, 200), ({"Host": "elsewhere.example"}, 403), ({"Origin": "http://elsewhere.example"}, 403)],
)
def test_it_serves_only_its_own_pages(app, headers, status):
    assert app.address.startswith("http://127.0.0.1:")
    connection = http.client.HTTPConnection(urlsplit(app.address).netloc)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_the_report_needs_no_network_and_fits_a_phone(browser, tmp_path):
    report = write_results(run_study("demo"), tmp_path).as_uri()
    asked = []
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report, wait_until="networkidle")
    assert [url for url in asked if not url.startswith("data:")] == [report]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
