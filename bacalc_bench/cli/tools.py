"""`methods`, `doctor`, `simulate`, `bench`, `app`, and the commands that keep the project's own evidence."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bacalc_bench.cli.options import FIGURES, PARALLEL, Force, Keys, Methods, method_names, shared, split_list
from bacalc_bench.cli.terminal import show, show_table, tell
from bacalc_bench.support.errors import InputError

if TYPE_CHECKING:
    from bacalc_bench.report.destination import Destination

SimulationFolder = Annotated[
    Path | None, Option(metavar="DIR", help="Gets the report and one cohort.csv. Default: reports/simulation.")
]
BenchFolder = Annotated[
    Path | None, Option(metavar="DIR", help="Gets the report, table, figure and JSON. Default: reports/bench.")
]
FIDELITY_PAGE = Path("docs/fidelity.md")
FEWEST_TO_TIME = 500
VISITS = "Visits and trials"


def _destination(command: str, out: Path | None, default: str, names: Sequence[str], force: bool) -> "Destination":
    """Where a command without data writes the files `names`: into `out`, or into a default folder that is free."""
    from bacalc_bench.report.destination import Destination
    from bacalc_bench.report.ownership import Job

    if out:
        return Destination(out, Job(command), force=force)
    return Destination(Path(default), Job(command), force=force).or_next_free(names)


def methods() -> None:
    """List the methods."""
    from bacalc_bench.methods.registry import list_methods

    show_table([(entry.name, entry.summary) for entry in list_methods()])


def doctor() -> None:
    """Check R, BioAge, the data and the extras, and say how to mend what is missing."""
    from bacalc_bench.evidence.health import checkup

    checks = checkup()
    show_table([("ok" if check.fine else "MISSING", check.topic, check.text) for check in checks])
    if not all(check.fine for check in checks):
        show("", "The Python methods and the demo need none of what is missing.")


@shared(FIGURES, PARALLEL)
def simulate(
    keys: Keys,
    out: SimulationFolder = None,
    force: Force = False,
    people: Annotated[int, Option("--people", "--size", "-n", help="The cohort's size.")] = 2000,
    markers: Annotated[int, Option(help="The number of markers.")] = 12,
    ages: Annotated[str, Option(help="The shape of ages from 20 to 85: uniform, bell or skewed.")] = "uniform",
    aging_sd: Annotated[float, Option(help="The SD of true age about chronological age.")] = 7.0,
    correlation: Annotated[float, Option(help="The correlation of the markers' noise.")] = 0.0,
    curvature: Annotated[
        float, Option(help="How far every other marker bends; at 1 its slope doubles from 50 to 70.")
    ] = 0.0,
    missing: Annotated[float, Option(help="The share of missing values.")] = 0.0,
    mechanism: Annotated[
        str, Option(help="Missing at random, with age, or with the value: random, age or value.")
    ] = "random",
    mortality: Annotated[float, Option(help="A factor on the hazard of death.")] = 1.0,
    follow_up_years: Annotated[float, Option(help="The longest follow-up.")] = 15.0,
    visits: Annotated[int, Option(help="Scheduled visits for each person.", rich_help_panel=VISITS)] = 1,
    visit_years: Annotated[float, Option(help="The years between visits.", rich_help_panel=VISITS)] = 1.0,
    rate_sd: Annotated[float, Option(help="The SD of true rates of ageing.", rich_help_panel=VISITS)] = 0.3,
    clock_noise: Annotated[float, Option(help="The SD of noise in the column clock.", rich_help_panel=VISITS)] = 3.0,
    arms: Annotated[int, Option(help="A trial's arms, with the control.", rich_help_panel=VISITS)] = 1,
    effect: Annotated[float, Option(help="The years that treatment adds to true age.", rich_help_panel=VISITS)] = 0.0,
    dropout: Annotated[float, Option(help="The chance of leaving before each visit.", rich_help_panel=VISITS)] = 0.0,
    enrol_oldest: Annotated[
        float, Option(help="Enrol only this share, who seem oldest for their age.", rich_help_panel=VISITS)
    ] = 1.0,
    replicates: Annotated[int, Option(help="Cohorts for each scenario; 0 writes the cohort alone.")] = 50,
    departures: Annotated[bool, Option(help="Also try nine departures from the scenario.")] = True,
    methods: Methods = None,
    seed: Annotated[int, Option(min=0, help="The seed.")] = 0,
) -> None:
    """Simulate cohorts with a known biological age, and hold each method to the truth."""
    from bacalc_bench.data.cohorts.synthetic import Scenario, simulate_cohort
    from bacalc_bench.report.destination import IN_EVERY_REPORT
    from bacalc_bench.report.outputs import write_document, write_files
    from bacalc_bench.report.page import Exports
    from bacalc_bench.study.study import make_study
    from bacalc_bench.support.parallel import workers

    # The study serves only to check the shared options.
    settings = make_study({"data": ["demo"], **keys})
    scenario = Scenario(
        people=people,
        markers=markers,
        ages=ages,
        aging_sd=aging_sd,
        correlation=correlation,
        curvature=curvature,
        missing=missing,
        mechanism=mechanism,
        mortality=mortality,
        follow_up_years=follow_up_years,
        visits=visits,
        visit_years=visit_years,
        rate_sd=rate_sd,
        clock_noise=clock_noise,
        arms=arms,
        effect=effect,
        dropout=dropout,
        enrol_oldest=enrol_oldest,
    )
    expected = ["cohort.csv", *IN_EVERY_REPORT]
    destination = _destination("simulate", out, "reports/simulation", expected, force)
    cohort = simulate_cohort(scenario, seed)
    if replicates == 0:
        write_files({"cohort.csv": cohort}, destination)
        show(f"Cohort: {destination.folder / 'cohort.csv'}")
        return
    destination.check(expected)

    from bacalc_bench.analyses.simulation.computation import METHODS, simulation_study
    from bacalc_bench.analyses.simulation.wording import HOW_EACH_DOES, simulation_document

    with workers(settings.jobs, settings.scheduler):
        simulation = simulation_study(scenario, method_names(methods) or METHODS, replicates, seed, departures)
    document = simulation_document(simulation, cohort)
    report = write_document(document, destination, Exports(settings.figures, settings.width))
    for verdict in document.verdicts[HOW_EACH_DOES]:
        show(verdict.text)
    show(f"Report: {report}")


def _parse_sizes(text: str) -> list[int]:
    sizes = split_list(text)
    if not sizes or not all(size.isdecimal() and int(size) >= FEWEST_TO_TIME for size in sizes):
        raise InputError(f"--sizes takes whole numbers from {FEWEST_TO_TIME} up, not '{text}'.")
    return [int(size) for size in sizes]


@shared(FIGURES)
def bench(
    keys: Keys,
    out: BenchFolder = None,
    force: Force = False,
    sizes: Annotated[str, Option(metavar="N,N", help="The numbers of people.")] = "1000,10000,55081",
    methods: Methods = None,
) -> None:
    """Time every method beside BioAge at several sizes."""
    from bacalc_bench.evidence.timing import time_methods
    from bacalc_bench.evidence.timing_report import COLUMNS, timing_document
    from bacalc_bench.report.cells import readable
    from bacalc_bench.report.destination import IN_EVERY_REPORT
    from bacalc_bench.report.outputs import write_document
    from bacalc_bench.report.page import Exports
    from bacalc_bench.study.study import make_study

    # The study serves only to check the shared options.
    settings = make_study({"data": ["demo"], **keys})
    numbers_of_people = _parse_sizes(sizes)
    destination = _destination("bench", out, "reports/bench", IN_EVERY_REPORT, force)
    destination.check(IN_EVERY_REPORT)
    timings = time_methods(numbers_of_people, method_names(methods))
    report = write_document(timing_document(timings), destination, Exports(settings.figures, settings.width))
    tell(*timings.notes)
    text = readable(timings.table, COLUMNS)
    show_table([text.columns, *text.to_numpy()])
    show(f"Report: {report}")


def app(
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes any free one.")] = 8765,
    browser: Annotated[bool, Option(help="Open the browser.")] = True,
) -> None:
    """Open the browser app. It listens on this computer only."""
    from bacalc_bench.support.extras import require_extra

    require_extra("app")
    from bacalc_bench.app.server import serve

    # Ctrl-C is the ordinary way to stop the app.
    with suppress(KeyboardInterrupt):
        serve(port, browser, tell)


def fidelity(
    out: Annotated[Path | None, Option(metavar="FILE", help=f"The page to write. Default: {FIDELITY_PAGE}.")] = None,
    force: Force = False,
    cohort: Annotated[str, Option(help="nhanes4 needs BioAge; demo is recorded.")] = "nhanes4",
) -> None:
    """Run the grid of methods, panels, subsets and missing values against BioAge, and write its page."""
    from bacalc_bench.evidence.fidelity_grid import run_grid
    from bacalc_bench.evidence.fidelity_page import fidelity_page
    from bacalc_bench.report.destination import Destination
    from bacalc_bench.report.outputs import write_files
    from bacalc_bench.report.ownership import Job
    from bacalc_bench.support.files import check_file, write_text

    # A page that the user has not named is replaced only by the rule for folders.
    default = Destination(FIDELITY_PAGE.parent, Job("fidelity"), force=force)
    if out:
        check_file(out, inputs=[cohort])
    else:
        default.check([FIDELITY_PAGE.name])
    grid = run_grid(cohort)
    page = fidelity_page(grid, cohort)
    if out:
        write_text(out, page)
    else:
        write_files({FIDELITY_PAGE.name: page}, default)
    show(f"{grid['matches'].sum()} of {len(grid)} cases match BioAge. Page: {out or FIDELITY_PAGE}")
    raise Exit(0 if grid["matches"].all() else 1)


def record(
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: the package's own recordings.")] = None,
    force: Force = False,
) -> None:
    """Record the installed BioAge on the built-in studies and on the demo grid."""
    from bacalc_bench.evidence.recording import record_bioage

    for recording in record_bioage(out, force):
        show(str(recording))
