"""gam-age: an additive Cox model of death, expressed in years of age."""
