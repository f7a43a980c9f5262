"""A result never outlasts the form that it answers, errors come into view, and their remedies work."""

from contextlib import suppress

import pandas as pd
import psutil
import pytest
from helpers import CASES, csv, optional

from bacalc_bench import get_method

expect = optional("playwright.sync_api").expect
wait_until = optional("app_driver").wait_until


def follow(tab, complaint, key):
    """Press the complaint's button to a field, which must then be in view with the message beside it."""
    complaint.locator(f"[data-go-to='{key}']").click()
    expect(tab.field(key)).to_be_in_viewport()
    expect(tab.field(key).locator(".advice")).not_to_be_empty()


@pytest.fixture
def passed(open_tab, people, save):
    """A tab that shows a PASS."""
    complete = people.dropna()
    mine = get_method("kdm", markers=["sbp", "bun", "hba1c"]).fit(complete).predict(complete)
    tab = open_tab(save(complete.assign(mine=mine)))
    tab.ask("verify")
    tab.set(column="mine", against="kdm")
    tab.run()
    expect(tab.report).to_contain_text("PASS")
    return tab


def test_a_result_is_hidden_at_once_by_any_change_and_returns_if_it_is_undone(passed, people, save):
    result = passed.page.locator(".result")
    passed.control("by").select_option("sex")
    # These two do not wait, so the server's reply is not what hides it.
    assert result.is_hidden()
    assert passed.page.locator("#stale").is_visible()
    passed.settle()
    expect(result).to_be_hidden()
    passed.set(by="")
    expect(result).to_be_visible()

    passed.control("tolerance").press_sequentially("1")
    assert result.is_hidden()
    passed.set(tolerance="")
    expect(result).to_be_visible()

    passed.upload("data", save(people.assign(mine=50)))
    expect(result).to_be_hidden()


def test_a_run_that_fails_replaces_the_pass_with_its_error_in_view(passed):
    passed.set(where="age=200:300")
    complaint = passed.complaint()
    expect(complaint).to_contain_text("No row meets the conditions on age")
    expect(complaint).to_be_in_viewport(ratio=1)
    expect(passed.page.locator("iframe")).to_have_count(0)


def test_a_refusal_of_the_data_comes_into_view(open_tab, people, save):
    tab = open_tab(save(people))
    tab.ask("survival")
    tab.set(rename="nothing=bun")
    refusal = tab.page.locator("#refusal .complaint")
    expect(refusal).to_contain_text('“Rename columns”: "nothing=bun" names a column that the data do not have')
    expect(refusal).to_be_in_viewport(ratio=1)


def test_each_refusal_of_a_messy_file_leads_to_the_field_that_mends_it(open_tab, cli, people, save):
    messy = people.astype({"bun": object, "hba1c": object}).assign(status=people["death"] * 2, visit=1)
    messy = messy.drop(columns="death")
    messy.loc[0, "status"] = 1
    messy.loc[3, "bun"] = "not done"
    messy.loc[5, "hba1c"] = "<4"
    messy.loc[::10, "sbp"] = 888
    messy = pd.concat([messy, messy.iloc[[1]].assign(visit=2)])
    tab = open_tab(save(messy))
    tab.ask("survival")
    tab.set(methods=["kdm"])
    remedies = [
        ("time_unit", "months"),
        ("visit", "visit"),
        ("missing", "not done"),
        ("below_limit", "limit"),
        ("event_value", "2"),
        ("missing", 'not done\n"sbp=888"'),
    ]
    for key, value in remedies:
        complaint = tab.complaint()
        expect(complaint).not_to_contain_text("--")
        follow(tab, complaint, key)
        tab.set(**{key: value})
    tab.run()
    expect(tab.report).to_contain_text("named by “Also means missing”")
    options = ["--visit", "visit", "--missing", "not done", "--missing", "sbp=888", "--below-limit", "limit"]
    assert tab.download("scores.csv").decode() == cli("score", "cohort.csv", "--method", "kdm", *options).out


def test_values_can_be_vouched_for(open_tab, cli, people, save):
    tab = open_tab(save(people.assign(sbp=people["sbp"].mask(people.index % 10 == 0, 888))))
    tab.ask("score")
    follow(tab, tab.complaint(), "real")
    tab.set(real=["sbp"])
    tab.run()
    expected = cli("score", "cohort.csv", "--method", "pca-dubina,kdm", "--real", "sbp")
    assert tab.download("scores.csv").decode() == expected.out


def test_a_sheet_can_be_chosen_although_the_file_was_refused(open_tab, people):
    optional("openpyxl")
    with pd.ExcelWriter("book.xlsx") as book:
        people.head(20).to_excel(book, sheet_name="Pilot", index=False)
        people.head(90).to_excel(book, sheet_name="Main", index=False)
    tab = open_tab("book.xlsx")
    follow(tab, tab.page.locator("#refusal"), "sheet")
    tab.set(sheet="Main")
    expect(tab.page.locator("#size")).to_contain_text("90 rows")
    expect(tab.page.locator("#refusal")).to_be_empty()


def test_a_published_clock_asks_for_the_unit_of_crp(open_tab, cli, save):
    person = pd.read_csv(CASES / "person_p.csv")
    tab = open_tab(save(person.rename(columns=lambda header: "crp" if "crp" in header.lower() else header)))
    tab.ask("score")
    tab.set(methods=["phenoage-levine"])
    expect(tab.field("markers")).to_be_hidden()
    follow(tab, tab.complaint(), "units")
    tab.set(units={"crp": "mg/dL"})
    expect(tab.run()).to_contain_text("41.84")
    scores = tab.download("scores.csv").decode()
    assert scores == cli("score", "cohort.csv", "--method", "phenoage-levine", "--unit", "crp=mg/dL").out
    assert csv(scores)["phenoage-levine"][0] == pytest.approx(41.83811, abs=1e-5)


def test_a_field_that_cannot_be_read_is_named(open_tab):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("leaderboard")
    tab.set(methods=["hd"])
    faults = {"max_missing": "2", "folds": "many", "train_where": "adults", "reference": "young", "set": "s2_ba"}
    for key, text in faults.items():
        tab.set(**{key: text})
        follow(tab, tab.complaint(), key)
        tab.set(**{key: ""})


def test_cancel_stops_a_long_run(open_tab, app):
    tab = start_a_long_run(open_tab, methods=["kdm", "pca-dubina"])
    expect(tab.page.locator("#progress")).to_contain_text("Bootstrap")
    working = app.jobs()
    assert working
    tab.page.click("#cancel")
    expect(tab.page.locator("#result")).to_have_text("The run was cancelled.")
    expect(tab.page.locator("#run")).to_be_focused()
    wait_until(lambda: have_ended(working))
    tab.set(bootstrap="")
    tab.run()


def test_cancel_stops_r_too(bioage, open_tab, app):
    tab = start_a_long_run(open_tab, methods=["r:kdm", "kdm"], bioage="live")
    wait_until(lambda: any(job.children() for job in app.jobs()))
    working = [*app.jobs(), *(child for job in app.jobs() for child in job.children())]
    tab.page.click("#cancel")
    wait_until(lambda: have_ended(working))


def test_closing_the_tab_stops_its_run(open_tab, app):
    tab = start_a_long_run(open_tab, methods=["kdm", "pca-dubina"])
    wait_until(app.jobs)
    working = app.jobs()
    tab.page.close()
    wait_until(lambda: have_ended(working))


def test_a_run_whose_process_dies_says_so(open_tab, app):
    tab = start_a_long_run(open_tab, methods=["kdm", "pca-dubina"])
    expect(tab.page.locator("#progress")).to_contain_text("Bootstrap")
    (job,) = app.jobs()
    job.kill()
    expect(tab.page.locator("#result")).to_contain_text("ended unexpectedly")


def start_a_long_run(open_tab, **values):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("agreement")
    tab.set(bootstrap="100000", **values)
    tab.page.click("#run")
    expect(tab.page.locator("#cancel")).to_be_visible()
    return tab


def have_ended(processes):
    """A process that nobody has waited for yet is listed still, although it has ended."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True
