"""The built-in methods. A plain name is right by default; a suffix names the tool that it reproduces."""

import pkgutil
from dataclasses import dataclass, field, replace

from bacalc_bench.methods.method import Method
from bacalc_bench.methods.naming import NAMINGS, Naming
from bacalc_bench.methods.published.clock_file import built_in_definition

EXACT = 1e-6
# R's optimiser stops short of the maximum, so trained fits agree no closer than this.
TRAINED = 0.02


@dataclass(frozen=True)
class Entry:
    """A method in the registry.

    Attributes
    ----------
    name, summary : str
        Its name, and what it is in a few words.
    family : str
        The plain method of which it is a variant.
    implementation : type or str
        Its class; or, so that it is imported only when used, the class's address in `bacalc_bench.methods`.
    options : dict
        The options that make it this variant.
    twin : str or None
        For BioAge itself, the Python preset that reproduces it.
    tolerance : float
        The difference, in years, up to which a column counts as equal to it.
    is_function : bool
        Whether it is somebody's function, of which nothing is known but its results.
    naming : Naming or None
        What reports call it. Without one they use `name` as it is.
    """

    name: str
    family: str
    summary: str
    implementation: type[Method] | str
    options: dict[str, object] = field(default_factory=dict)
    twin: str | None = None
    tolerance: float = EXACT
    is_function: bool = False
    naming: Naming | None = None

    @property
    def display_name(self) -> str:
        """Its name for readers, as "KDM (BioAge rules)" for kdm-bioage."""
        return self.naming.display_name if self.naming else self.name

    @property
    def is_plain(self) -> bool:
        return self.name == self.family and not self.is_function

    @property
    def is_bioage(self) -> bool:
        return self.twin is not None

    def create(self) -> Method:
        """The method, unfitted. A variant stands for another tool, so like that tool it screens nothing."""
        if isinstance(self.implementation, str):
            method_class = pkgutil.resolve_name(f"bacalc_bench.methods.{self.implementation}")
        else:
            method_class = self.implementation
        return method_class(name=self.name, screen=self.is_plain, **self.options)


def clock_entry(name: str, summary: str, definition: str) -> Entry:
    """The entry of a clock whose TOML file has the text `definition`."""
    return Entry(name, name, summary, "published.method:ClockFromFile", options={"definition": definition})


def _published(name: str, summary: str) -> Entry:
    return clock_entry(name, summary, built_in_definition(name))


BACALC_IMPUTATION = {"impute": "median", "max_missing": 1.0}

_UNNAMED = [
    Entry("pca-dubina", "pca-dubina", "First principal component with Dubina's correction", "pca_dubina:PCADubina"),
    Entry(
        "pca-dubina-bacalc",
        "pca-dubina",
        "PCA-Dubina as BACalc computes it",
        "pca_dubina:PCADubina",
        options=BACALC_IMPUTATION,
    ),
    Entry("kdm", "kdm", "Klemera-Doubal biological age", "kdm:KDM"),
    Entry(
        "kdm-bacalc",
        "kdm",
        "KDM as BACalc computes it",
        "kdm:KDM",
        options={
            "r_char": "signed",
            "sd_divisor": "n",
            "nonpositive": "floor",
            "constant_marker": "keep",
            **BACALC_IMPUTATION,
        },
    ),
    Entry(
        "kdm-bioage",
        "kdm",
        "KDM as BioAge computes it",
        "kdm:KDM",
        options={"missing_marker": "numerator", "variance_rows": "all", "nonpositive": "keep"},
    ),
    Entry("r:kdm", "kdm", "BioAge's kdm_calc, in R", "bioage.methods:RKDM", twin="kdm-bioage"),
    Entry("kdm-spline", "kdm-spline", "KDM with a smooth curve for each marker", "kdm_spline.clock:KDMSpline"),
    Entry("phenoage", "phenoage", "PhenoAge trained on your cohort's deaths", "phenoage:PhenoAge", tolerance=TRAINED),
    Entry(
        "phenoage-bioage",
        "phenoage",
        "Trained PhenoAge as BioAge computes it",
        "phenoage:PhenoAge",
        options={"route": "risk", "optimiser": "flexsurv"},
        tolerance=TRAINED,
    ),
    Entry(
        "r:phenoage",
        "phenoage",
        "BioAge's phenoage_calc, in R",
        "bioage.methods:RPhenoAge",
        twin="phenoage-bioage",
        tolerance=TRAINED,
    ),
    Entry("phenoage-levine", "phenoage-levine", "Levine's published PhenoAge", "published.levine:LevinePhenoAge"),
    Entry(
        "phenoage-levine-bioage",
        "phenoage-levine",
        "The published clock as BioAge computes it",
        "published.levine:LevinePhenoAge",
        options={"crp": "log1p", "route": "risk"},
    ),
    Entry(
        "r:phenoage-levine",
        "phenoage-levine",
        "BioAge's published clock, in R",
        "bioage.methods:RLevine",
        twin="phenoage-levine-bioage",
    ),
    _published("gold", "GOLD BioAge, as published for NHANES"),
    _published("gold-ukb", "GOLD BioAge, as published for UK Biobank"),
    _published("gold-light", "Light BioAge, from creatinine, glucose and CRP"),
    _published("bortz", "Bortz's published clock of 25 markers, from UK Biobank"),
    Entry("hd", "hd", "Homeostatic dysregulation, and its log", "hd:HD"),
    Entry(
        "hd-bioage",
        "hd",
        "HD as BioAge computes it",
        "hd:HD",
        options={"scale": "batch", "small_reference": "use", "below_floor": "keep"},
    ),
    Entry("r:hd", "hd", "BioAge's hd_calc, in R", "bioage.methods:RHD", twin="hd-bioage"),
    Entry("ppa", "ppa", "Personalized physiological age, by XGBoost (extra ml)", "ppa.clock:PPA"),
    Entry("stack", "stack", "Stacked models of age for blocks of markers", "stack.clock:Stack"),
    Entry("gam-age", "gam-age", "An additive Cox clock, trained on deaths", "gam_age.clock:GAMAge"),
]
BUILT_IN = [replace(entry, naming=NAMINGS[entry.name]) for entry in _UNNAMED]
