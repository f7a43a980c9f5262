"""One app and one headless Chromium for all the tests of this folder."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from helpers import optional

from bacalc_bench import Scenario, load_cohort, simulate_cohort


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    optional("shiny")
    with optional("app_driver").serving(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture(scope="package")
def context(browser):
    """The tabs share it, and with it the browser's cache."""
    return browser.new_context(viewport={"width": 1280, "height": 720})


@pytest.fixture
def open_tab(context, app, tmp_path, monkeypatch):
    """Opens tabs, and fails if any of them asks for anything but the app, or if a script fails in one."""
    monkeypatch.chdir(tmp_path)
    asked = []
    script_errors = []

    def open_with(*files):
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: script_errors.append(error))
        tab = optional("app_driver").Tab(page, app.address)
        if files:
            tab.upload("data", *files)
        return tab

    yield open_with
    for page in context.pages:
        page.close()
    # The next test must not find this one's jobs, however slowly they end.
    optional("app_driver").wait_until(lambda: not app.jobs())
    assert {urlsplit(url).hostname for url in asked} <= {"127.0.0.1", None}
    assert script_errors == []


@pytest.fixture
def people():
    """Few enough for quick runs, with three markers, follow-up and true age."""
    return load_cohort("demo").head(400)[["id", "age", "sex", "sbp", "bun", "hba1c", "time", "death", "true_age"]]


@pytest.fixture
def visits():
    """A trial with three visits, whose `clock` is true age plus noise."""
    drawn = simulate_cohort(Scenario(people=200, visits=3, arms=2, effect=-2), 0)
    return drawn[["id", "age", "sex", "month", "arm", "clock", "sbp", "bun", "hba1c"]]


@pytest.fixture
def save(tmp_path):
    """Writes a table as CSV, and gives its path."""

    def write(table, name="cohort.csv", **options):
        path = Path(tmp_path, name)
        path.parent.mkdir(exist_ok=True)
        table.to_csv(path, index=False, **options)
        return path

    return write
