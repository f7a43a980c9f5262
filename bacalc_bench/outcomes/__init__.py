"""Does a score predict anything? Survival models, discrimination and associations, with survey designs."""
