"""A study's report and files."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import same

from bacalc_bench import run_study, write_results


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    results = run_study("demo")
    return results, write_results(results, tmp_path_factory.mktemp("demo")).parent


def test_the_demo_report(written):
    results, folder = written
    page = (folder / "report.html").read_text()
    order = [
        page.index(text)
        for text in (
            "These data are synthetic",
            "match the R package BioAge",
            "KDM matches KDM (BioAge in R, recorded)",
            "signed-r-char",
            "PCA-Dubina predicts death",
            '<figure id="table',
        )
    ]
    assert order == sorted(order)
    assert results.tables["methods"]["matrix_sha256"].unique().item() in page
    assert not re.search(r'(src|href)="(?!data:|#)|<script', page)
    assert (
        page.count("<img") == len(re.findall(r'alt="[^"]{20,}"', page)) == len(list(folder.glob("figures/*.svg"))) >= 9
    )
    assert "Klemera and Doubal, 2006" in page and "Levine" not in page


def test_results_json_holds_every_table_unrounded(written):
    results, folder = written
    stored = json.loads((folder / "results.json").read_text())
    assert stored["version"] == 1 and set(stored["tables"]) == set(results.tables) == {
        path.stem for path in folder.glob("tables/*.csv")
    }
    same(
        pd.DataFrame(stored["tables"]["hazard_ratios"])["coefficient"],
        results.tables["hazard_ratios"]["coefficient"],
        0,
    )
    assert r"\toprule" in (folder / "tables/hazard_ratios.tex").read_text()


def test_users_text_stays_text(cli, demo):
    names = {"sbp": "<script>alert(1)</script>", "bun": "$x^2$ 100%", "hba1c": "=cmd|年齢"}
    demo.head(300).rename(columns=names).assign(id=[f"=1+{row}" for row in range(1, 301)], site="<b>A</b>").to_csv(
        "<i>.csv", index=False
    )
    assert (
        cli("run", "<i>.csv", "--markers", ",".join(names.values()), "--subgroups", "site", "--out", "out").status == 0
    )
    page = Path("out/report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page and not re.search("<script|<i>|<b>A", page)
    assert pd.read_csv("out/scores.csv")["id"][0] == "'=1+1" and "'=cmd" in Path("out/pca_loadings.csv").read_text()
    assert r"\$x\textasciicircum{}2\$ 100\%" in Path("out/tables/missingness.tex").read_text()
