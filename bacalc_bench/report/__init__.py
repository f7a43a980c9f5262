"""Reports: one self-contained HTML page, with its tables, figures and numbers as files beside it."""
