"""The built-in methods. A plain name is right by default; a suffix names the tool that it reproduces."""

import pkgutil
from dataclasses import dataclass, field, replace

from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.clock_file import built_in_definition

EXACT = 1e-6
# R's optimiser stops short of the maximum, so trained fits agree no closer than this.
TRAINED = 0.02


@dataclass(frozen=True)
class Naming:
    """What readers of a report see of a method.

    `short` is its name in sentences and tables, and `quantity` what an axis calls its score. `meaning` completes the
    sentence "SHORT is ..." for someone who has never met it. `variant` tells it from the others of its family.
    """

    short: str
    quantity: str
    meaning: str
    variant: str = ""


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
        if self.naming is None:
            return self.name
        if self.naming.variant:
            return f"{self.naming.short} ({self.naming.variant})"
        return self.naming.short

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


def _published(name: str, summary: str, naming: Naming) -> Entry:
    return replace(clock_entry(name, summary, built_in_definition(name)), naming=naming)


BACALC_IMPUTATION = {"impute": "median", "max_missing": 1.0}

AS_BACALC = "BACalc rules"
AS_BIOAGE = "BioAge rules"
IN_R = "BioAge in R"

PCA_DUBINA = Naming(
    "PCA-Dubina",
    "PCA-Dubina biological age",
    "the markers' first principal component, rescaled to years with Dubina's correction",
)
KDM = Naming(
    "KDM",
    "KDM biological age",
    "the Klemera-Doubal method: the age at which a person's markers would be typical",
)
PHENOAGE = Naming(
    "Trained PhenoAge",
    "Trained PhenoAge",
    "the age at which a person's risk of death would be typical, by a model that this study fitted",
)
LEVINE = Naming(
    "Levine PhenoAge",
    "Levine PhenoAge",
    "the age at which a person's risk of death would be typical, by Levine's published formula of nine blood markers",
)
GOLD = Naming("GOLD BioAge", "GOLD BioAge", "a published clock of nine blood markers, fitted to deaths")
LIGHT = Naming("Light BioAge", "Light BioAge", "a published clock of three blood markers, fitted to deaths")
BORTZ = Naming("Bortz clock", "Bortz biological age", "a published clock of 25 blood markers, fitted to deaths")
HD = Naming(
    "HD",
    "Homeostatic dysregulation",
    "homeostatic dysregulation: how far a person's markers lie from those of a reference group; it is not an age",
)
PPA = Naming(
    "PPA",
    "Personalized physiological age",
    "personalized physiological age: the age that a machine-learning model reads from a person's markers",
)
GAM_AGE = Naming(
    "GAM age",
    "GAM age",
    "the age at which people of the same sex have a person's risk of death, by a generalised additive model, which has "
    "a smooth curve for each marker",
)
STACK = Naming(
    "Stacked age",
    "Stacked age",
    "the age that blocks of markers, such as omics layers, predict together, each by a model of its own",
)

BUILT_IN = [
    Entry(
        "pca-dubina",
        "pca-dubina",
        "First principal component with Dubina's correction",
        "pca_dubina:PCADubina",
        naming=PCA_DUBINA,
    ),
    Entry(
        "pca-dubina-bacalc",
        "pca-dubina",
        "PCA-Dubina as BACalc computes it",
        "pca_dubina:PCADubina",
        options=BACALC_IMPUTATION,
        naming=replace(PCA_DUBINA, variant=AS_BACALC),
    ),
    Entry("kdm", "kdm", "Klemera-Doubal biological age", "kdm:KDM", naming=KDM),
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
        naming=replace(KDM, variant=AS_BACALC),
    ),
    Entry(
        "kdm-bioage",
        "kdm",
        "KDM as BioAge computes it",
        "kdm:KDM",
        options={"missing_marker": "numerator", "variance_rows": "all", "nonpositive": "keep"},
        naming=replace(KDM, variant=AS_BIOAGE),
    ),
    Entry(
        "r:kdm",
        "kdm",
        "BioAge's kdm_calc, in R",
        "bioage.methods:RKDM",
        twin="kdm-bioage",
        naming=replace(KDM, variant=IN_R),
    ),
    Entry(
        "kdm-spline",
        "kdm-spline",
        "KDM with a smooth curve for each marker",
        "kdm_spline.clock:KDMSpline",
        naming=Naming(
            "Spline KDM",
            "Spline KDM biological age",
            "the Klemera-Doubal method with a smooth curve on age, not a line, for each marker",
        ),
    ),
    Entry(
        "phenoage",
        "phenoage",
        "PhenoAge trained on your cohort's deaths",
        "phenoage:PhenoAge",
        tolerance=TRAINED,
        naming=PHENOAGE,
    ),
    Entry(
        "phenoage-bioage",
        "phenoage",
        "Trained PhenoAge as BioAge computes it",
        "phenoage:PhenoAge",
        options={"route": "risk", "optimiser": "flexsurv"},
        tolerance=TRAINED,
        naming=replace(PHENOAGE, variant=AS_BIOAGE),
    ),
    Entry(
        "r:phenoage",
        "phenoage",
        "BioAge's phenoage_calc, in R",
        "bioage.methods:RPhenoAge",
        twin="phenoage-bioage",
        tolerance=TRAINED,
        naming=replace(PHENOAGE, variant=IN_R),
    ),
    Entry(
        "phenoage-levine",
        "phenoage-levine",
        "Levine's published PhenoAge",
        "published.levine:LevinePhenoAge",
        naming=LEVINE,
    ),
    Entry(
        "phenoage-levine-bioage",
        "phenoage-levine",
        "The published clock as BioAge computes it",
        "published.levine:LevinePhenoAge",
        options={"crp": "log1p", "route": "risk"},
        naming=replace(LEVINE, variant=AS_BIOAGE),
    ),
    Entry(
        "r:phenoage-levine",
        "phenoage-levine",
        "BioAge's published clock, in R",
        "bioage.methods:RLevine",
        twin="phenoage-levine-bioage",
        naming=replace(LEVINE, variant=IN_R),
    ),
    _published("gold", "GOLD BioAge, as published for NHANES", GOLD),
    _published("gold-ukb", "GOLD BioAge, as published for UK Biobank", replace(GOLD, variant="UK Biobank")),
    _published("gold-light", "Light BioAge, from creatinine, glucose and CRP", LIGHT),
    _published("bortz", "Bortz's published clock of 25 markers, from UK Biobank", BORTZ),
    Entry("hd", "hd", "Homeostatic dysregulation, and its log", "hd:HD", naming=HD),
    Entry(
        "hd-bioage",
        "hd",
        "HD as BioAge computes it",
        "hd:HD",
        options={"scale": "batch", "small_reference": "use", "below_floor": "keep"},
        naming=replace(HD, variant=AS_BIOAGE),
    ),
    Entry(
        "r:hd", "hd", "BioAge's hd_calc, in R", "bioage.methods:RHD", twin="hd-bioage", naming=replace(HD, variant=IN_R)
    ),
    Entry("ppa", "ppa", "Personalized physiological age, by XGBoost (extra ml)", "ppa.clock:PPA", naming=PPA),
    Entry("stack", "stack", "Stacked models of age for blocks of markers", "stack.clock:Stack", naming=STACK),
    Entry("gam-age", "gam-age", "An additive Cox clock, trained on deaths", "gam_age.clock:GAMAge", naming=GAM_AGE),
]
DISPLAY_NAMES = {entry.name: entry.display_name for entry in BUILT_IN}
