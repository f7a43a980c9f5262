"""The app beside the library and the command line, on one file: python benchmarks/app.py [ROWS]

It needs the extra `dev` and Chromium. The two sides take turns, and each one's fastest turn counts.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import header, process, row, spelled
from playwright.sync_api import Browser, expect, sync_playwright

from bacalc_bench import Scenario, read_data, simulate_cohort

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from app_driver import QUIET, Tab, serving

REPEATS = 7
FOLLOW_UP = ("--time", "time", "--time-unit", "months", "--event", "death")
# The page itself notes when the file is chosen, and when the first frame with its preview has been drawn.
TIME_THE_PREVIEW = """() => {
    window.previewed = new Promise((resolve) => {
        let start;
        document.getElementById("data").addEventListener("input", () => (start = performance.now()));
        const done = () => resolve((performance.now() - start) / 1000);
        const preview = document.getElementById("preview");
        new MutationObserver(() => preview.textContent && requestAnimationFrame(() => setTimeout(done)))
            .observe(preview, { childList: true });
    });
}"""


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(job: str, in_the_app: Callable[[], float], elsewhere: Callable[[], float]) -> None:
    turns = [(in_the_app(), elsewhere()) for _ in range(REPEATS)]
    app = min(turn[0] for turn in turns)
    other = min(turn[1] for turn in turns)
    row(job, spelled(app), spelled(other), f"{app / other:.2f}")


def preview(browser: Browser, address: str, path: Path) -> float:
    """From choosing the file, through its upload and reading, to the drawn preview."""
    with browser.new_page() as page:
        Tab(page, address)
        page.evaluate(TIME_THE_PREVIEW)
        # Nobody chooses a file while the page is still starting.
        page.wait_for_load_state("networkidle")
        page.set_input_files("#data", path)
        return page.evaluate("window.previewed")


def run_and_download(tab: Tab) -> None:
    """From pressing Run until the report is shown and the scores are on the disk."""
    tab.run()
    if tab.page.locator("iframe").count():
        expect(tab.report).to_contain_text("Provenance")
    tab.download("scores.csv")


def measure(browser: Browser, address: str, path: Path) -> None:
    header("Job", "App", "`read_data`, or the command", "Ratio")
    side_by_side("Preview", lambda: preview(browser, address, path), lambda: timed(lambda: read_data(path)))

    tab = Tab(browser.new_page(), address)
    tab.upload("data", path)
    tab.set(time_unit="months")
    options = (path, "--method", "pca-dubina,kdm", *FOLLOW_UP)
    commands = {
        "score": ("score", *options, "--out", path.with_name("scores.csv")),
        "survival": ("run", *options, "--analyses", "survival", "--out", path.with_name("report")),
    }
    for question, command in commands.items():
        tab.ask(question)
        side_by_side(
            f"The question `{question}`",
            lambda: timed(lambda: run_and_download(tab)),
            lambda command=command: process(*command).seconds,
        )


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as app, sync_playwright() as driver:
        path = Path(folder, "cohort.csv")
        simulate_cohort(Scenario(people=rows), 0).to_csv(path, index=False)
        print(f"{rows:,} rows, {path.stat().st_size / 1e6:.1f} MB")
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        with driver.chromium.launch(executable_path=chromium, args=QUIET) as browser:
            measure(browser, app.address, path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
