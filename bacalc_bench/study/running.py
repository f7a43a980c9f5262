"""One way through: study → Cohort → Scores → analyses → Sections."""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.data.folds import Folds
from bacalc_bench.methods.bioage.calls import bioage_mode
from bacalc_bench.outcomes.people import People
from bacalc_bench.scoring.scores import Score, score_cohort
from bacalc_bench.study.analyses import analyses_to_run, find_listing
from bacalc_bench.study.opening import OpenStudy, open_study
from bacalc_bench.study.results import Results, section_on_failure
from bacalc_bench.study.score_columns import set_up_columns
from bacalc_bench.study.setups import set_up, set_up_methods
from bacalc_bench.study.study import Study
from bacalc_bench.study.study_file import load_study
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import is_in_use, is_loopback, workers
from bacalc_bench.support.progress import announce


def run_study(study: Study | str | Path = "demo") -> Results:
    """Run a study. Nothing is written; see `write_results`.

    Parameters
    ----------
    study : Study, str or path
        A study, the name of a built-in one, or a study file.

    Returns
    -------
    Results

    Examples
    --------
    >>> from bacalc_bench import Study, run_study
    >>> results = run_study(Study(data=["demo"], methods=["kdm", "hd"]))
    >>> results.tables["hazard_ratios"]["method"].unique().tolist()
    ['kdm', 'hd']
    """
    if not isinstance(study, Study):
        study = load_study(study)
    check_scheduler(study)
    analyses = _analyses(study)
    with bioage_mode(study.bioage), workers(study.jobs, study.scheduler):
        announce("Reading the data")
        return _run(open_study(study), analyses)


def check_scheduler(study: Study) -> None:
    """Refuse to send data to another machine on the word of a study file, which may be somebody else's."""
    address = study.scheduler
    if not address or address != study._origin.scheduler or is_loopback(address) or is_in_use(address):
        return
    raise InputError(
        f"The study file names the scheduler {address!r}, which is not on this machine, and the data would be sent "
        "there. To allow that, give the same address yourself: with --scheduler, or in Python with "
        "study.updated(scheduler=...). To work here instead, take 'scheduler' out of the file."
    )


def _run(opened: OpenStudy, analyses: list[Analysis[Any]]) -> Results:
    study = opened.study
    setups = set_up_methods(study)
    markers = [name for setup in setups if setup.model.trained for name in setup.model.panel()]
    cohort = opened.cohort_to_analyse(list(dict.fromkeys(markers)))
    # A covariate that no model could take should stop the study before the long work.
    People.of(cohort, subgroups=True)
    columns = set_up_columns(study, cohort, [setup.model.name for setup in setups])

    findings = Findings()
    ready: list[Score] = []
    for analysis in analyses:
        prepared = analysis.prepare(cohort, partial(set_up, study))
        if prepared is not None:
            cohort = prepared.cohort
            ready += prepared.scores
            findings = findings.with_result(type(analysis), prepared.result)
            study = study.updated(**prepared.settings)
            setups = set_up_methods(study)

    scores = score_cohort(cohort, [*setups, *columns], Folds(study.folds, study.seed), ready)

    sections = []
    for analysis in analyses:
        try:
            result = analysis.run(cohort, scores, findings)
        except InputError as error:
            sections.append(section_on_failure(analysis.name, error))
        else:
            sections.append(analysis.section(result))
            findings = findings.with_result(type(analysis), result, sections[-1])
    return Results(study, cohort, scores, findings, sections)


def _analyses(study: Study) -> list[Analysis[Any]]:
    """The study's analyses, each with its options."""
    for name in study.analysis:
        find_listing(name)
    options_set = [key for key, value in study if value]
    return [_with_options(analysis, study) for analysis in analyses_to_run(study.analyses, options_set)]


def _with_options(analysis: type[Analysis[Any]], study: Study) -> Analysis[Any]:
    options = [option.name for option in fields(analysis)]
    from_keys = {option: getattr(study, option) for option in options if option in Study.model_fields}
    own = study.analysis.get(analysis.name, {})
    for option in own:
        if option not in options or option in from_keys:
            own_options = ", ".join(name for name in options if name not in from_keys) or "none"
            raise InputError(
                f"[analysis.{analysis.name}] has no option '{option}'. Its own options are: {own_options}."
            )
    return analysis(**from_keys, **own)
