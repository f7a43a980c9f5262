"""What readers see of each built-in method, in place of its code name."""

from dataclasses import dataclass, replace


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

    @property
    def display_name(self) -> str:
        return f"{self.short} ({self.variant})" if self.variant else self.short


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
SPLINE_KDM = Naming(
    "Spline KDM",
    "Spline KDM biological age",
    "the Klemera-Doubal method with a smooth curve on age, not a line, for each marker",
)

NAMINGS = {
    "pca-dubina": PCA_DUBINA,
    "pca-dubina-bacalc": replace(PCA_DUBINA, variant=AS_BACALC),
    "kdm": KDM,
    "kdm-bacalc": replace(KDM, variant=AS_BACALC),
    "kdm-bioage": replace(KDM, variant=AS_BIOAGE),
    "r:kdm": replace(KDM, variant=IN_R),
    "kdm-spline": SPLINE_KDM,
    "phenoage": PHENOAGE,
    "phenoage-bioage": replace(PHENOAGE, variant=AS_BIOAGE),
    "r:phenoage": replace(PHENOAGE, variant=IN_R),
    "phenoage-levine": LEVINE,
    "phenoage-levine-bioage": replace(LEVINE, variant=AS_BIOAGE),
    "r:phenoage-levine": replace(LEVINE, variant=IN_R),
    "gold": GOLD,
    "gold-ukb": replace(GOLD, variant="UK Biobank"),
    "gold-light": LIGHT,
    "bortz": BORTZ,
    "hd": HD,
    "hd-bioage": replace(HD, variant=AS_BIOAGE),
    "r:hd": replace(HD, variant=IN_R),
    "ppa": PPA,
    "stack": STACK,
    "gam-age": GAM_AGE,
}
DISPLAY_NAMES = {name: naming.display_name for name, naming in NAMINGS.items()}
