"""The sections of a study's report, in order. What a study did not compute is left out."""

from functools import partial

import pandas as pd

from bacalc_bench.report.cells import across
from bacalc_bench.report.document import Picture, Section, Table

BY_CONSTRUCTION = (
    "Between methods fitted on the same people, the mean bias and the bias by age are near zero by"
    " construction, even for noise: judge by the person-by-person differences and by the accelerations."
)
WITHIN_SEX = "Each measure is standardised within sex, and models adjust for age and sex."
RESIDUAL = (
    "Classes are of the score's residual from age. Where its spread grows with age, both outer classes are"
    " still older than the middle ones, which Kaplan-Meier curves show and these hazard ratios do not."
)


def _by_class(table: pd.DataFrame) -> pd.DataFrame:
    """Classes down and methods across, with each model's AIC in a last row."""
    aic = table.drop_duplicates("method").dropna(subset="aic").assign(**{"class": "AIC"})
    return pd.concat([across(table, ["class"], "hr"), across(aic, ["class"], "aic")])


def _bioage(name: str, title: str, note: str, rows: list[str], column: str) -> Table:
    def shape(table: pd.DataFrame) -> pd.DataFrame:
        """A preset's column would repeat that of BioAge itself."""
        presets = table["method"].str.contains("-bioage")
        repeated = presets & ("r:" + table["method"].str.replace("-bioage", "")).isin(table["method"])
        return across(table[~repeated], rows, column, counts=True)

    return Table(name, title, f"{note} {WITHIN_SEX}", shape=shape)


FINDINGS = [
    Section(
        "Fidelity",
        [
            Table(
                "fidelity",
                "Each variant against its reference",
                "The reference is BioAge where it ran, and otherwise the plain method. Differences are in"
                " years (for HD, in SD).",
            ),
            Table(
                "diagnosis",
                "Why they differ",
                "Together the causes reproduce the variant from its reference, to within the remainder. Years"
                " are the mean absolute change that each cause makes.",
                hide=("value",),
            ),
            Table(
                "bioage_faults",
                "How far each of BioAge's faults reaches",
                "Each is applied by itself to our default. Changes are among the people affected.",
            ),
        ],
    ),
    Section(
        "The BACalc paper's figures",
        [
            Table(
                "bacalc_paper",
                "As printed, and as computed here",
                "A figure is reproduced if ours rounds to it. The paper's four imputers are in the study"
                " nhanes-imputation.",
            )
        ],
    ),
    Section(
        "Leaderboard",
        [
            Picture("leaderboard", "leaderboard"),
            Table(
                "leaderboard",
                "Methods by their gain in C-index, out of sample",
                "All are judged on the same people. Imputation, the method and its Cox model are fitted in"
                " the training part alone; the intervals hold those fits fixed.",
            ),
        ],
    ),
    Section(
        "Imputers",
        [
            Picture("imputers", "imputers"),
            Table(
                "imputers",
                "Each pair of imputers",
                "Each method is refitted after each imputation. Differences are in years.",
            ),
        ],
    ),
    Section(
        "PPA: building the model",
        [
            Table(
                "ppa_accuracy",
                "Accuracy on the test fifth",
                "Neither selection nor tuning saw these people. Errors are in years.",
            ),
            Table(
                "ppa_by_decade",
                "Mean deviation on the test fifth",
                "The baseline of each age comes from training rows that were out of fold.",
            ),
            Picture("model_comparison", "ppa_models"),
            Table(
                "ppa_models",
                "Six kinds of model",
                "Tuned by Optuna with five-fold cross-validation on training rows alone, and then judged on"
                " the test fifth.",
            ),
            Table(
                "ppa_selection",
                "Variables against shadow variables",
                "A variable is kept if its mean absolute SHAP value across folds exceeds that of every shuffled copy.",
            ),
            Picture("elimination", "ppa_elimination"),
            Table(
                "ppa_elimination",
                "Recursive feature elimination",
                "Judged on a part of the training rows that the model did not see.",
            ),
        ],
    ),
    Section(
        "PPA: explanations",
        [
            Picture("shap_summary", "explanation"),
            Picture("importance_by_age", "explanation"),
            Picture("dependence", "explanation"),
            Picture("dependence_by_age", "explanation"),
            Table(
                "ppa_thresholds",
                "Where each variable turns from younger to older",
                "The value at which its mean contextualised SHAP value crosses zero."
                " tables/ppa_thresholds.csv has every year of age.",
                shape=lambda table: across(table[table["age"] % 10 == 5], ["variable"], "threshold", "age"),
            ),
            Picture("waterfall", "explanation"),
            Picture("cluster_map", "ppa_clusters"),
            Picture("cluster_signatures", "ppa_clusters"),
            Picture("cluster_decisions", "ppa_clusters"),
            Table("ppa_clusters", "Profiles of ageing", "Ward's clusters of everyone's contextualised SHAP values."),
            Table(
                "ppa_paper",
                "The PPA paper's figures beside ours",
                "The paper's variable list and hyperparameters are not public, and its deaths end in 2015, so"
                " ours should be near, not equal.",
            ),
            Table(
                "ppa_paper_deciles",
                "The paper's Table 1: hazard ratios by decile",
                "The paper's figure follows each of ours in brackets.",
                shape=partial(across, rows=["class"], column="hr"),
            ),
            Table(
                "ppa_paper_associations",
                "The paper's Table 2: differences in deviation, in years",
                "The paper's figure follows each of ours in brackets. Its dAIC is left out, since it compares"
                " models of different responses, and its HD is on another scale than ours, which is in SDs.",
                shape=partial(across, rows=["term"], column="difference"),
            ),
        ],
    ),
    Section(
        "Scores against age",
        [
            Picture("against_age", "against_age"),
            Table(
                "against_age",
                "Each method against age",
                "R² is 1 − Σ(score − age)² / Σ(age − mean age)². Errors are in years. Closeness to age is no"
                " merit by itself: age would win.",
            ),
            Picture("accelerations", "acceleration_by_age"),
        ],
    ),
    Section(
        "Agreement between methods",
        [
            Picture("against_reference", "pairs"),
            Picture("bland_altman", "pairs"),
            Picture("correlation_matrix", "correlations"),
            Table(
                "agreement",
                "Every pair",
                "Differences are first minus second, in years; limits have MOVER intervals. Shared age"
                f" inflates the correlation of ages. {BY_CONSTRUCTION}",
                hide=("scored_by_one",),
            ),
            Picture("subgroup_bias", "pairs"),
            Table(
                "calibration",
                "Mean difference by sex and age",
                BY_CONSTRUCTION,
                shape=partial(across, rows=["first", "second"], column="bias", spread="subgroup"),
            ),
        ],
    ),
    Section(
        "BioAge's three tables",
        [
            _bioage(
                "bioage_mortality",
                "Mortality, by BioAge's status",
                "Hazard ratio per SD (95% CI).",
                ["stratum"],
                "hr_per_sd",
            ),
            Table(
                "bioage_readme",
                "The hazard ratios in BioAge's README",
                "The README trains on twelve markers (albumin, alp, lncrp, totchol, lncreat, hba1c, sbp, bun,"
                " uap, lymph, mcv, wbc), so the presets were trained again on those.",
            ),
            _bioage(
                "bioage_all_cause",
                "Mortality from all causes",
                "Hazard ratio per SD (95% CI).",
                ["stratum"],
                "hr_per_sd",
            ),
            _bioage(
                "bioage_health",
                "Health outcomes",
                "SDs of the outcome per SD of the measure (95% CI).",
                ["stratum", "variable"],
                "coefficient",
            ),
            _bioage(
                "bioage_socioeconomic",
                "Socioeconomic exposures",
                "SDs of the measure per SD of the exposure (95% CI).",
                ["stratum", "variable"],
                "coefficient",
            ),
        ],
    ),
    Section(
        "Death",
        [
            Picture("forest", "hazard_ratios"),
            Table(
                "hazard_ratios",
                "Cox models",
                "Per year and per SD of acceleration (for HD, of the score), with Efron's ties. Proportional"
                " hazards are tested as by R's cox.zph.",
                hide=("coefficient", "se"),
            ),
            Table(
                "concordance",
                "Harrell's C",
                "Of the adjusted model, with its gain over the covariates alone and a paired interval.",
            ),
            Table(
                "auc", "Time-dependent AUC", "Deaths by the horizon against survivors past it, weighted for censoring."
            ),
            Picture("survival_curves", "survival_curves"),
            Table("quartiles", "Adjusted hazard ratios against the first quartile", RESIDUAL, shape=_by_class),
            Table("log_rank", "Tests across the quartiles"),
            Picture("deciles", "deciles"),
            Table("deciles", "Adjusted hazard ratios against the fifth decile", RESIDUAL, shape=_by_class),
            Table(
                "subgroup_hazard_ratios",
                "Adjusted hazard ratios by subgroup",
                "The SD is that of everyone.",
                hide=("coefficient", "se"),
            ),
            Picture("risk_calibration", "risk_calibration"),
        ],
    ),
    Section(
        "Health and social variables",
        [
            Table(
                "associations",
                "Adjusted associations",
                "The difference in each score, in its own SDs (95% CI).",
                shape=partial(across, rows=["term", "n"], column="coefficient"),
            )
        ],
    ),
    Section(
        "Uncertainty that includes the fitting",
        [
            Table(
                "bootstrap_differences",
                "Differences between methods",
                "Percentile intervals from resamples that each refit the imputation and the methods.",
            ),
            Table("bootstrap_parameters", "Parameters", "Percentile intervals from the same resamples."),
            Table(
                "multiple_imputation", "Adjusted hazard ratios under multiple imputation", "Pooled by Rubin's rules."
            ),
        ],
    ),
    Section(
        "People and missing values",
        [
            Table("people", "Who is in the study"),
            Table("left_out", "Who has no score or an extreme one, and why"),
            Table("missingness", "Missing values before imputation"),
        ],
    ),
]
PARAMETERS = Table(
    "parameters",
    "Fitted parameters",
    "For KDM, k, q and s are each marker's slope, intercept and residual SD on age, and w is (k / s)².",
    shape=partial(across, rows=["group", "parameter"], column="value"),
)
METHODS = Table(
    "methods", "What ran", "Equal hashes mean that two methods were given the identical matrix of markers and age."
)
