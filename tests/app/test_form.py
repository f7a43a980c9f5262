"""What the form takes the columns for, how the user corrects it, and which choices last."""

import io
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from helpers import optional

from bacalc_bench import list_methods, load_study
from bacalc_bench.data.impute.names import IMPUTER_NAMES

expect = optional("playwright.sync_api").expect


def taken_for(tab, column):
    """The role or marker, and the unit, in a column's row of the preview."""
    row = tab.page.locator("#preview tr").filter(has=tab.page.get_by_role("rowheader", name=column, exact=True))
    return row.locator("td").nth(0), row.locator("td").nth(1)


def test_choices_survive_a_refused_file_and_its_mended_version(open_tab, cli, people, save):
    flawed = people.astype({"sbp": object})
    flawed.loc[3, "sbp"] = "not done"
    tab = open_tab(save(flawed))
    tab.ask("score")
    tab.set(methods=["kdm"], markers=["sbp", "log(bun)"], by="sex")
    expect(tab.complaint()).to_contain_text("'not done' is not a number")

    tab.upload("data", save(people.head(0)))
    expect(tab.page.locator("#refusal")).to_have_text("cohort.csv has a header but no rows.")
    mended = people.rename(columns={"sbp": "SBP (mmHg)", "sex": "Gender"}).iloc[:, ::-1]
    tab.upload("data", save(mended))
    assert tab.chips("markers") == ["SBP (mmHg)", "log(bun)"]
    expect(tab.control("by")).to_have_value("Gender")
    tab.run()
    expected = cli("score", "cohort.csv", "--method", "kdm", "--markers", "sbp,log(bun)", "--by", "sex")
    assert tab.download("scores.csv").decode() == expected.out


def test_a_choice_whose_column_has_gone_is_pointed_out_and_returns_with_it(open_tab, people, save):
    with_site = people.assign(site=people.index % 2)
    tab = open_tab(save(with_site))
    tab.ask("score")
    tab.set(by="site")
    tab.page.click("details:has(#by) summary")
    tab.upload("data", save(people))
    expect(tab.field("by").get_by_text("You chose 'site', which these data do not have.")).to_be_visible()
    expect(tab.control("by")).to_have_value("")
    tab.upload("data", save(with_site))
    expect(tab.control("by")).to_have_value("site")


def test_choices_survive_a_reload_but_do_not_reach_another_tab(open_tab, people, save):
    tab = open_tab(save(people))
    tab.ask("score")
    tab.set(markers=["sbp", "bun"], by="sex")
    tab.page.reload()
    tab.settle()
    tab.upload("data", save(people))
    expect(tab.page.locator("input[value='score']")).to_be_checked()
    assert tab.chips("markers") == ["sbp", "bun"]
    expect(tab.control("by")).to_have_value("sex")
    expect(open_tab(save(people)).page.locator("input:checked")).to_have_count(0)


def test_the_preview_says_what_each_column_was_taken_for_and_follows_corrections(open_tab, people, save):
    headers = {"sbp": "SBP (mmHg)", "bun": "Hst N", "time": "time (months)", "id": "SEQN"}
    tab = open_tab(save(people.rename(columns=headers)))
    expect(tab.page.locator("#size")).to_contain_text("400 rows and 9 columns")
    expect(taken_for(tab, "SEQN")[0]).to_have_text("ID")
    expect(taken_for(tab, "SBP (mmHg)")[0]).to_have_text("Systolic blood pressure")
    expect(taken_for(tab, "SBP (mmHg)")[1]).to_have_text("mmHg")
    expect(taken_for(tab, "time (months)")[1]).to_have_text("months")
    expect(taken_for(tab, "Hst N")[0]).to_have_text("Other")
    tab.set(rename="Hst N=bun", units={"bun": "mg/dL"}, age="true_age")
    expect(taken_for(tab, "bun")[0]).to_have_text("Blood urea nitrogen")
    expect(taken_for(tab, "bun")[1]).to_have_text("mg/dL")
    expect(taken_for(tab, "true_age")[0]).to_have_text("Age in years")


def test_none_for_sex_and_id_is_obeyed(open_tab, cli, people, save):
    tab = open_tab(save(people))
    tab.ask("survival")
    tab.set(sex="", id="", time_unit="months", methods=["kdm"])
    tab.run()
    expect(tab.report).to_contain_text("predicts death beyond age")
    expect(tab.report).not_to_contain_text("age and sex")
    scores = tab.download("scores.csv")
    assert scores.startswith(b"kdm,")
    Path("study.toml").write_bytes(tab.download("study.toml"))
    assert cli("run", "study.toml", "--out", "again").status == 0
    assert Path("again/scores.csv").read_bytes() == scores


def test_sex_and_id_are_matched_across_two_files_of_one_name(open_tab, cli, people, save):
    second = people[200:].assign(sex=people["sex"].map({1: "M", 2: "F"}))
    tab = open_tab(save(people[:200], "first/data.csv"))
    tab.upload("more_rows", save(second.rename(columns={"id": "SEQN", "sex": "Gender"}), "second/data.csv"))
    assert tab.chips("more_rows") == ["data (2).csv"]
    expect(tab.page.locator("#size")).to_contain_text("400 rows and 9 columns")
    tab.ask("agreement")
    tab.set(methods=["pca-dubina", "kdm"], by="sex")
    tab.run()
    assert tomllib.loads(tab.download("study.toml").decode())["data"] == ["data.csv", "data (2).csv"]
    expected = cli("score", save(people), "--method", "pca-dubina,kdm", "--by", "sex")
    assert tab.download("scores.csv").decode() == expected.out


def test_the_default_imputation_is_told_for_each_method(open_tab, people, save):
    tab = open_tab(save(people))
    tab.ask("score")
    tab.set(methods=["kdm", "kdm-bioage"])
    expect(tab.field("impute")).to_contain_text("The default is median for KDM; none for KDM (BioAge rules).")
    tab.run()
    scores = pd.read_csv(io.BytesIO(tab.download("scores.csv")))
    assert "imputed" not in scores.filter(like="kdm-bioage").to_csv()
    tab.ask("agreement")
    expect(tab.field("impute")).to_contain_text("The default is median for KDM and KDM (BioAge rules).")


def test_nhanes_cdc_starts_with_the_usual_panel_among_adults(open_tab, real):
    real("nhanes-cdc")
    tab = open_tab()
    tab.set(source="nhanes-cdc")
    tab.ask("score")
    assert tab.chips("markers") == load_study("nhanes-leaderboard").markers
    expect(tab.control("where")).to_have_value("age=20:79")
    expect(tab.run()).to_contain_text("Scores for")
    tab.ask("survival")
    expect(tab.page.locator("details:has(#psu) .in-use")).to_have_text(
        "Sampling weights · Strata · Primary sampling units"
    )


def test_every_method_and_imputer_is_offered_by_its_name(open_tab):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("score")
    for entry in list_methods():
        expect(tab.control("methods").locator(f"option[value='{entry.name}']")).to_contain_text(entry.display_name)
    assert tab.chips("methods") == ["PCA-Dubina", "KDM"]
    offered = tab.control("impute").locator("option").evaluate_all("options => options.map(option => option.value)")
    assert offered == ["", *IMPUTER_NAMES]


def test_a_question_shows_only_its_own_fields_and_the_others_have_no_effect(open_tab, cli, people, save):
    tab = open_tab(save(people))
    expect(tab.page.locator("#run")).to_be_hidden()
    tab.ask("trial")
    tab.set(arm="sex", scores=["true_age"])
    expect(tab.field("column")).to_be_hidden()
    tab.ask("score")
    expect(tab.field("arm")).to_be_hidden()
    tab.run()
    assert tab.download("scores.csv").decode() == cli("score", "cohort.csv", "--method", "pca-dubina,kdm").out


@pytest.mark.parametrize(
    "text",
    ["age,death,death,sbp,sbp\n50,0,1,120,130\n", "a,b\nx,y\n", "age,,sex\n50,1,\n", "__proto__,age\n1,50\n"],
    ids=["headers twice", "no known column", "a blank header", "a word of JavaScript's"],
)
def test_an_odd_table_gets_a_complaint_and_the_tab_goes_on(open_tab, text):
    Path("odd.csv").write_text(text)
    tab = open_tab("odd.csv")
    tab.ask("score")
    expect(tab.complaint()).not_to_contain_text("a fault of bacalc-bench")
    tab.set(source="demo")
    expect(tab.page.locator("#size")).to_contain_text("2,000 rows")


def test_names_show_as_typed(open_tab, people, save):
    names = {"sbp": "<img src=x onerror=document.title='run'>", "bun": "cost in $ and $", "hba1c": "年齢 & <b>"}
    tab = open_tab(save(people.rename(columns=names), "<i>mine.csv"))
    tab.ask("agreement")
    tab.set(methods=["pca-dubina", "kdm"], markers=list(names.values()))
    assert tab.chips("markers") == list(names.values())
    assert tab.chips("data") == ["<i>mine.csv"]
    tab.run()
    for name in names.values():
        expect(tab.page.locator("#preview")).to_contain_text(name)
        expect(tab.report).to_contain_text(name)
    assert tab.page.title() == "bacalc-bench"


def test_only_a_registered_method_can_be_chosen(open_tab):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("score")
    tab.control("methods").evaluate("menu => menu.append(new Option('Mine', 'py:mine.py:clock'))")
    tab.set(methods=["py:mine.py:clock"])
    expect(tab.complaint()).to_contain_text("Fill in “Methods” first.")


def test_the_preview_shows_first_values_as_they_were_typed(open_tab):
    columns = {"sbp": [120.1, None], "seen": pd.to_datetime(["2020-03-01", "2021-04-02"])}
    pd.DataFrame({"age": [50.0, 61.5], **columns}).to_parquet("typed.parquet")
    preview = open_tab("typed.parquet").page.locator("#preview")
    expect(preview.locator("[data-heading='First values']")).to_have_text(
        ["50 · 61.5", "120.1 · –", "2020-03-01 · 2021-04-02"]
    )
    expect(preview.locator("[data-heading='Missing']")).to_have_text(["0.0%", "50.0%", "0.0%"])
