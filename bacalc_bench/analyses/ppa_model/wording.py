"""The building of PPA as a section of the report."""

from bacalc_bench.analyses.ppa_model.clocks import Clock
from bacalc_bench.analyses.ppa_model.computation import PPAModelResult
from bacalc_bench.analyses.ppa_model.figures import elimination, model_comparison
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import display_name
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline

QUESTION = "Personalized physiological age"
HEADING = "What does personalized physiological age show?"
VERDICT_RANK = 20
COLUMNS = {
    "variable": Column(format="marker"),
    "least_important": Column(format="marker"),
    "mean_deviation": Column(format=2),
    "mae_cv": Column("MAE, cross-validated"),
    "r_squared_cv": Column("R², cross-validated"),
    "r_squared_cv_sd": Column("Its SD"),
    "mean_abs_shap": Column("Mean |SHAP|, years"),
}


def section(result: PPAModelResult) -> Section:
    """The clocks' accuracy first, and then the choices that led to them."""
    blocks: list[Block] = [
        Table(
            "ppa_accuracy",
            result.accuracy,
            "Accuracy on the test fifth",
            "Neither selection nor tuning saw these people. Errors are in years.",
        ),
        Table(
            "ppa_by_decade",
            result.deviation_by_decade,
            "Mean deviation on the test fifth",
            "The baseline of each age comes from training rows that were out of fold.",
            columns=COLUMNS,
        ),
        Picture(model_comparison, result),
        Table(
            "ppa_models",
            result.comparison.table,
            "Six kinds of model",
            "Tuned by Optuna with five-fold cross-validation on training rows alone, and then judged on the test"
            " fifth.",
            columns=COLUMNS,
        ),
        Table(
            "ppa_selection",
            result.selection,
            "Variables against shadow variables",
            "A variable is kept if its mean absolute SHAP value across folds exceeds that of every shuffled copy.",
            columns=COLUMNS,
        ),
        Picture(elimination, result),
        Table(
            "ppa_elimination",
            result.elimination.table,
            "Recursive feature elimination",
            "Judged on a part of the training rows that the model did not see.",
            columns=COLUMNS,
        ),
    ]
    return Section(
        "PPA: building the model",
        blocks,
        verdicts=with_headline([_verdict(clock) for clock in result.clocks], _headline(result)),
        counts={"trained on": len(result.full.score.training), "in the test fifth": len(result.full.test_age)},
        rank=30,
    )


def _headline(result: PPAModelResult) -> str:
    return (
        f"From {len(result.full.markers)} variables, PPA tells the age of new people to within "
        f"{result.full.accuracy['mae']:.1f} years on average; from only {len(result.minimal.markers)}, to within "
        f"{result.minimal.accuracy['mae']:.1f}."
    )


def _verdict(clock: Clock) -> Verdict:
    accuracy = clock.accuracy
    name = display_name(clock.score)
    text = (
        f"{name}, with {len(clock.markers)} variables, predicts the age of {accuracy['n']:,} people whom no"
        f" training or tuning saw with R² {accuracy['r_squared']:.3f}, a mean error of {accuracy['mae']:.2f} years and"
        f" a slope on age of {accuracy['slope']:.3f}."
    )
    return Verdict(QUESTION, text, rank=VERDICT_RANK, heading=HEADING)
