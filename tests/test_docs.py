"""The manual's examples run, its links lead somewhere, and its lists are complete."""

import re
import shlex
from pathlib import Path

import pytest

import bacalc_bench
from bacalc_bench import Study, figures, get_method, list_methods, load_study, run_study
from bacalc_bench.agreement.diagnosis import conventions
from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.study.study_file import built_in_studies

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLE = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS = {"ppa.md": "ml", "r.md": "r", "trajectories.md": "r"}


def text(name):
    return PAGES[name].read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in PAGES if EXAMPLE.search(text(name))])
def test_the_examples_run(name, cli, real, request):
    if name in NEEDS:
        request.getfixturevalue(NEEDS[name])
    names, downloads = {}, []
    for language, code in EXAMPLE.findall(text(name)):
        if language == "python":
            exec(code, names)
        elif language == "toml":
            Path("example.toml").write_text(code)
            assert not run_study("example.toml").failures
        for line in code.splitlines() if language == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            assert program == "bacalc-bench"
            if "nhanes" in line:
                downloads.append(arguments)
                continue
            done = cli(*arguments)
            assert done.status == line.endswith("# exits with 1"), (line, done.err)
    # These come last, so that the others run where the data are absent.
    for arguments in downloads:
        real("nhanes4")
        assert cli(*arguments).status == 0


def test_the_example_studies():
    by_sex, own = (
        run_study(load_study(ROOT / "reports/examples" / name)) for name in ("by-sex.toml", "own-clock.toml")
    )
    assert not by_sex.failures and "bootstrap_parameters" in by_sex.tables
    assert list(own.tables["diagnosis"]["id"]) == ["ba-e-for-ba-ec"]


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            assert anchor in [
                heading.lower().replace(" ", "-") for heading in re.findall("^#+ (.+)", path.read_text("utf-8"), re.M)
            ]


def test_the_lists_are_complete():
    causes = {c.cause.id for c in conventions.data_conventions(get_method("kdm"), 50, True, True)}
    causes |= {c.cause.id for e in list_methods() for c in conventions.method_conventions(e.create())}
    for source in Path(conventions.__file__).parent.rglob("*.py"):
        causes |= set(re.findall(r'(?:Cause|_rounded)\(\s*"([^"]+)"', source.read_text("utf-8")))
    expected = {
        "verifying.md": causes,
        "methods.md": [entry.name for entry in list_methods()],
        "studies.md": [*built_in_studies(), *set(Study.model_fields) - {"method", "analysis"}],
        "figures.md": set(figures.__all__) - {"Plate"},
        "python.md": set(bacalc_bench.__all__) - {"__version__"},
    }
    for page, names in expected.items():
        assert [name for name in names if f"`{name}`" not in text(page)] == []
    for marker in catalogue().values():
        cells = [
            marker.label,
            ", ".join(marker.aliases),
            marker.unit,
            "{:g} to {:g}".format(*marker.plausible),
            ", ".join(list(marker.conversions)[1:]),
        ]
        assert f"| `{marker.name}` | {' | '.join(cells)} |" in text("markers.md")
