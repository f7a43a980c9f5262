"""The biological-age methods, Python and R alike, behind one registry."""
