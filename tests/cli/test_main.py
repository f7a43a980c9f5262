"""What holds for every command: the exit status, the messages, and the libraries that it loads."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bacalc_bench import Study
from bacalc_bench.cli.options import PANELS

# Runs a command, and prints its exit status and every module that it has loaded.
LIST_MODULES = """
import sys
from bacalc_bench.cli.main import main
try:
    main(sys.argv[1:])
except SystemExit as stop:
    print(stop.code, *sys.modules)
"""


def modules_loaded_by(command, expected_status=0):
    """Run a command in a process of its own."""
    done = subprocess.run([sys.executable, "-c", LIST_MODULES, *command.split()], capture_output=True, text=True)
    status, *modules = done.stdout.splitlines()[-1].split()
    assert int(status) == expected_status, done.stderr
    return set(modules)


def test_score_loads_no_heavy_library(people):
    loaded = modules_loaded_by("score people.csv --method kdm --out x.csv")
    assert not loaded & {"sklearn", "scipy", "matplotlib", "pingouin", "lifelines", "jinja2"}


def test_verify_without_a_report_loads_no_matplotlib(people):
    loaded = modules_loaded_by("verify people.csv --column true_age --against kdm", expected_status=1)
    assert "matplotlib" not in loaded


def test_every_option_has_its_twin_in_a_study():
    for panel in PANELS:
        assert {option.key for option in panel.options} <= set(Study.model_fields)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score absent.csv --method kdm", "does not exist"),
        ("score people.csv", "--method"),
        ("score people.csv --method kmd", "Did you mean 'kdm'"),
        ("score people.csv --method kdm --markers sbp,bnu", "no column 'bnu'"),
        ("score people.csv --method kdm --impute zero", "'impute' is 'zero'"),
        ("score people.csv --method kdm --max-missing 25", "'max_missing'"),
        ("score people.csv --method kdm --set s2=1", "no.* option 's2'"),
        ("score people.csv --method kdm --set s2_ba=abc", "s2_ba must be"),
        ("score people.csv --method kdm --unit crp", "NAME=VALUE"),
        ("score people.csv --method kdm --unit crp=furlongs", "not a unit of crp"),
        ("score people.csv --method kdm --by id", "at least 10 people"),
        ("score people.csv --method kdm --out people.csv", "one of the inputs"),
        ("score people.csv --method kdm --out .", "is a folder"),
        ("score people.csv --method kdm --out scores.xlsx", "written as CSV"),
        ("score people.csv --method phenoage", "--time"),
        ("score people.csv --method r:kdm", "BioAge did not run"),
        ("score people.csv --model people.csv", "neither a whole"),
        ("run demo --time id --event death", "never guessed"),
        ("run people.csv --time time --time-unit months --event death", "--visit"),
        ("score people.csv --method kdm --real bnu", "no column 'bnu'"),
        ("score people.csv --method kdm --rename bnu=bun", "names a column that the data do not have"),
        ("score people.csv --method kdm --set kdm=5", "table of options"),
        ("run people.csv --time time", "both --time and --event"),
        ("run people.csv --out people.csv", "is a file"),
        ("run nhanse", "neither a file nor a built-in study"),
        ("verify people.csv --column id --against kdm --tolerance -1", "tolerance"),
        ("compare people.csv age nothing", "no column"),
        ("simulate --ages round", "ages must be"),
        ("bench --sizes many", "whole numbers"),
    ],
)
def test_bad_input_gets_status_2_and_a_message(cli, people, arguments, message):
    before = Path("people.csv").read_bytes()
    done = cli(*arguments.split())
    assert done.status == 2
    assert done.out == ""
    assert re.search(message, done.err, re.IGNORECASE), done.err
    assert Path("people.csv").read_bytes() == before
    assert [path.name for path in Path().iterdir()] == ["people.csv"]


@pytest.mark.parametrize("command", ["simulate -n 200 --replicates 2 --jobs 1", "bench --sizes 500"])
def test_every_command_takes_methods_between_commas(cli, command):
    done = cli(*command.split(), "--method", "kdm-spline,pca-dubina", "--out", "out")
    assert done.status == 0, done.err
