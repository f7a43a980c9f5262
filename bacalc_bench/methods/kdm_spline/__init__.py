"""kdm-spline: the Klemera-Doubal method with a smooth curve for each marker."""
