"""Module resolution. `specifiers.py` gives the order in which the others are tried."""
