"""The analyses that a study can ask for. Each adds tables to the results."""
