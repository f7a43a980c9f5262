cluster_decisions = cluster_map = cluster_signatures = dependence = dependence_by_age = elimination = (
    importance_by_age
) = model_comparison = shap_summary = waterfall = None
