"""Every figure of every report, as a function from results to a matplotlib Figure.

Each gives a `Plate`, which also carries the figure's `caption` and its `source` data. The drawing itself is in the
folder of the analysis that the figure belongs to.
"""

from bacalc_bench.analyses.comparison.figures import two_columns
from bacalc_bench.analyses.simulation.figures import simulation_errors
from bacalc_bench.evidence.timing_figure import timings
from bacalc_bench.figures.of_models import block_markers, blocks, hidden_values, kdm_curves, marker_curves
from bacalc_bench.figures.of_outcomes import (
    deciles,
    exposure_classes,
    exposure_curves,
    forest,
    head_to_head,
    leaderboard,
    risk_calibration,
    sensitivity,
    survival_curves,
)
from bacalc_bench.figures.of_ppa import (
    cluster_decisions,
    cluster_map,
    cluster_signatures,
    dependence,
    dependence_by_age,
    elimination,
    importance_by_age,
    model_comparison,
    shap_summary,
    waterfall,
)
from bacalc_bench.figures.of_scores import (
    accelerations,
    against_age,
    against_reference,
    bland_altman,
    correlation_matrix,
    imputers,
    subgroup_bias,
)
from bacalc_bench.figures.of_visits import noise_shares, reliability, trajectories, trial_effects
from bacalc_bench.report.style import Plate

__all__ = [
    "Plate",
    "accelerations",
    "against_age",
    "against_reference",
    "bland_altman",
    "block_markers",
    "blocks",
    "cluster_decisions",
    "cluster_map",
    "cluster_signatures",
    "correlation_matrix",
    "deciles",
    "dependence",
    "dependence_by_age",
    "elimination",
    "exposure_classes",
    "exposure_curves",
    "forest",
    "head_to_head",
    "hidden_values",
    "importance_by_age",
    "imputers",
    "kdm_curves",
    "leaderboard",
    "marker_curves",
    "model_comparison",
    "noise_shares",
    "reliability",
    "risk_calibration",
    "sensitivity",
    "shap_summary",
    "simulation_errors",
    "subgroup_bias",
    "survival_curves",
    "timings",
    "trajectories",
    "trial_effects",
    "two_columns",
    "waterfall",
]
