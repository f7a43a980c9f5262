"""PPA's explanations, model search and profiles. Everything here needs the extra `ml`."""
