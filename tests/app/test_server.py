"""The data stay with their tab, on this computer."""

import http.client
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from helpers import optional

expect = optional("playwright.sync_api").expect
wait_until = optional("app_driver").wait_until


def test_tabs_are_apart_and_uploads_go_when_they_close(open_tab, app):
    tabs = {}
    for word in ("apples", "pears"):
        Path("same name.csv").write_text(f"age,{word}\n50,1\n")
        tabs[word] = open_tab("same name.csv")
        expect(tabs[word].page.locator("#preview")).to_contain_text(word)
    expect(tabs["apples"].page.locator("body")).not_to_contain_text("pears")
    kept = {word: path for path in app.folder.rglob("same name.csv") for word in tabs if word in path.read_text()}
    tabs["apples"].page.close()
    wait_until(lambda: not kept["apples"].exists())
    assert kept["pears"].exists()


def test_messages_do_not_show_where_uploads_are_kept(open_tab, people, save):
    tab = open_tab(save(people))
    tab.upload("more_rows", save(people))
    expect(tab.page.locator("#refusal")).to_contain_text("given twice, as cohort.csv and as cohort (2).csv")
    tab.page.get_by_label("Remove cohort (2).csv").click()
    expect(tab.page.locator("#size")).to_contain_text("400 rows")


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
