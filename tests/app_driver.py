"""Starting the app, and using one of its tabs as a person would. The tests and benchmarks/app.py share this."""

import json
import os
import re
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import expect

# Only a fault makes a test wait this long, however busy the machine is.
PATIENCE_MS = 120_000
POLL_MS = 10
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
expect.set_options(timeout=PATIENCE_MS)


class App(NamedTuple):
    """A running app's address, the folder that holds its temporary files, and its process."""

    address: str
    folder: Path
    process: psutil.Process

    def jobs(self):
        """The processes of its jobs, which on Linux are copies of one of its own children."""
        return [job for child in self.process.children() for job in child.children()]


@contextmanager
def serving(folder, **variables):
    """Start the app in a process of its own, with some more environment variables."""
    command = [sys.executable, "-m", "bacalc_bench", "app", "--port", "0", "--no-browser"]
    environment = {**os.environ, "TMPDIR": str(folder), **variables}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield App(_announced_address(process.stderr), folder, psutil.Process(process.pid))
        finally:
            process.terminate()
        complaints = process.stderr.read()
    assert complaints == "", complaints


def _announced_address(messages):
    for line in messages:
        address = re.search(r"http://\S+", line)
        if address:
            return address[0]
    raise AssertionError("The app stopped before it gave its address.")


def wait_until(condition):
    """Wait for something that no page shows."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(POLL_MS / 1000)


class Tab:
    """Fields go by their keys. Each step waits until the page shows the server's reply to it."""

    def __init__(self, page, address):
        self.page = page
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_function("document.getElementById('form').ariaBusy === 'false'")

    def field(self, key):
        return self.page.locator(f".field[data-key='{key}']")

    def control(self, key):
        """A field's control, with its fold opened."""
        fold = self.page.locator(f"details:not([open]):has(#{key}) summary")
        if fold.count():
            fold.click()
        return self.page.locator(f"#{key}")

    def upload(self, key, *paths):
        self.control(key).set_input_files(paths)
        self.settle()

    def ask(self, question):
        self.page.check(f"input[name=question][value='{question}']")
        self.settle()

    def set(self, **values):
        """Give a list for exactly those picks, a dict for a choice by column, and otherwise text."""
        for key, value in values.items():
            control = self.control(key)
            if isinstance(value, list):
                self._pick(key, value)
            elif isinstance(value, dict):
                for column, choice in value.items():
                    control.locator(f"select[data-column='{column}']").select_option(choice)
            elif self.field(key).get_attribute("data-kind") == "menu":
                control.select_option(value)
            else:
                control.fill(value)
                control.blur()
            self.settle()

    def _pick(self, key, values):
        buttons = self.field(key).locator(".chips button")
        if buttons.count():
            buttons.last.click()
        for value in values:
            self.control(key).select_option(value)

    def chips(self, key):
        return self.field(key).locator(".chips span").all_text_contents()

    def press_run(self):
        """Run, and wait for the result or the complaint."""
        self.page.click("#run")
        # This looks at every frame, where `expect` would soon look only once a second.
        self.page.wait_for_function("document.querySelector('#result > *')?.checkVisibility()")
        return self.page.locator("#result > *")

    def run(self):
        outcome = self.press_run()
        assert outcome.get_attribute("class") == "result", outcome.inner_text()
        return outcome

    def complaint(self):
        outcome = self.press_run()
        assert outcome.get_attribute("role") == "alert"
        return outcome

    @property
    def report(self):
        return self.page.frame_locator("#result iframe").locator("body")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.click(f"#result a[download='{name}']")
        return Path(started.value.path()).read_bytes()

    def archive(self):
        """The files of the report's folder, by their paths."""
        with self.page.expect_download() as started:
            self.page.click("#result a[download='report.zip']")
        with zipfile.ZipFile(started.value.path()) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def verification(self):
        return json.loads(self.download("verification.json"))
