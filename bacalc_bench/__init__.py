"""Does a biological-age implementation match BioAge, why not, and does it predict death?"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each public name's module, which is imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "read_data": "data.io.readers",
    "load_cohort": "data.cohorts.built_in",
    "Scenario": "data.cohorts.synthetic_model",
    "simulate_cohort": "data.cohorts.synthetic",
    "Cohort": "data.cohort",
    "Sample": "data.sample",
    "get_method": "methods.registry",
    "list_methods": "methods.registry",
    "register_method": "methods.registry",
    "load_model": "methods.loading",
    "Method": "methods.method",
    "OutcomeTrained": "methods.outcome_trained",
    "PCADubina": "methods.pca_dubina",
    "KDM": "methods.kdm",
    "KDMSpline": "methods.kdm_spline.clock",
    "PhenoAge": "methods.phenoage",
    "LevinePhenoAge": "methods.published.levine",
    "GAMAge": "methods.gam_age.clock",
    "HD": "methods.hd",
    "PPA": "methods.ppa.clock",
    "Stack": "methods.stack.clock",
    "Score": "scoring.scores",
    "Scores": "scoring.scores",
    "compare": "agreement.tables",
    "verify": "agreement.verification",
    "Verification": "agreement.verdict",
    "Column": "report.formats",
    "Picture": "report.section",
    "Prose": "report.section",
    "Section": "report.section",
    "Table": "report.section",
    "Verdict": "report.section",
    "Analysis": "analyses.analysis",
    "Findings": "analyses.analysis",
    "bootstrap": "analyses.bootstrap.resampling",
    "simulation_study": "analyses.simulation.computation",
    "register_analysis": "study.analyses",
    "Study": "study.study",
    "load_study": "study.study_file",
    "run_study": "study.running",
    "Results": "study.results",
    "write_results": "study.results",
    "workers": "support.parallel",
    "BacalcError": "support.errors",
    "BacalcWarning": "support.errors",
    "InputError": "support.errors",
    "Unavailable": "support.errors",
}

# Editors and type checkers read these imports instead. A test holds the two lists together.
if TYPE_CHECKING:
    from bacalc_bench.agreement.tables import compare as compare
    from bacalc_bench.agreement.verdict import Verification as Verification
    from bacalc_bench.agreement.verification import verify as verify
    from bacalc_bench.analyses.analysis import Analysis as Analysis
    from bacalc_bench.analyses.analysis import Findings as Findings
    from bacalc_bench.analyses.bootstrap.resampling import bootstrap as bootstrap
    from bacalc_bench.analyses.simulation.computation import simulation_study as simulation_study
    from bacalc_bench.data.cohort import Cohort as Cohort
    from bacalc_bench.data.cohorts.built_in import load_cohort as load_cohort
    from bacalc_bench.data.cohorts.synthetic import simulate_cohort as simulate_cohort
    from bacalc_bench.data.cohorts.synthetic_model import Scenario as Scenario
    from bacalc_bench.data.io.readers import read_data as read_data
    from bacalc_bench.data.sample import Sample as Sample
    from bacalc_bench.methods.gam_age.clock import GAMAge as GAMAge
    from bacalc_bench.methods.hd import HD as HD
    from bacalc_bench.methods.kdm import KDM as KDM
    from bacalc_bench.methods.kdm_spline.clock import KDMSpline as KDMSpline
    from bacalc_bench.methods.loading import load_model as load_model
    from bacalc_bench.methods.method import Method as Method
    from bacalc_bench.methods.outcome_trained import OutcomeTrained as OutcomeTrained
    from bacalc_bench.methods.pca_dubina import PCADubina as PCADubina
    from bacalc_bench.methods.phenoage import PhenoAge as PhenoAge
    from bacalc_bench.methods.ppa.clock import PPA as PPA
    from bacalc_bench.methods.published.levine import LevinePhenoAge as LevinePhenoAge
    from bacalc_bench.methods.registry import get_method as get_method
    from bacalc_bench.methods.registry import list_methods as list_methods
    from bacalc_bench.methods.registry import register_method as register_method
    from bacalc_bench.methods.stack.clock import Stack as Stack
    from bacalc_bench.report.formats import Column as Column
    from bacalc_bench.report.section import Picture as Picture
    from bacalc_bench.report.section import Prose as Prose
    from bacalc_bench.report.section import Section as Section
    from bacalc_bench.report.section import Table as Table
    from bacalc_bench.report.section import Verdict as Verdict
    from bacalc_bench.scoring.scores import Score as Score
    from bacalc_bench.scoring.scores import Scores as Scores
    from bacalc_bench.study.analyses import register_analysis as register_analysis
    from bacalc_bench.study.results import Results as Results
    from bacalc_bench.study.results import write_results as write_results
    from bacalc_bench.study.running import run_study as run_study
    from bacalc_bench.study.study import Study as Study
    from bacalc_bench.study.study_file import load_study as load_study
    from bacalc_bench.support.errors import BacalcError as BacalcError
    from bacalc_bench.support.errors import BacalcWarning as BacalcWarning
    from bacalc_bench.support.errors import InputError as InputError
    from bacalc_bench.support.errors import Unavailable as Unavailable
    from bacalc_bench.support.parallel import workers as workers
else:
    __all__ = ["__version__", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'bacalc_bench' has no attribute '{name}'")
        return getattr(importlib.import_module(f"bacalc_bench.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
