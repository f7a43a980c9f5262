# Python, R and the R packages that BioAge and the tests need. BioAge itself comes from its own page.
name: bacalc-bench
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - rpy2
  - r-base=4.5
  - r-broom
  - r-dplyr
  - r-flexsurv
  - r-ggplot2
  - r-htmltable
  - r-survey
  - r-survival
  - r-tidyr
  # References for the tests
  - r-desctools
  - r-lme4
  - r-mgcv
  - r-mcr
  - r-mice
