"""The robust estimate of a sample's correlations: a Gaussian copula, censored and trimmed.

A pilot subset fixes a table from each column's values to normal scores, and a rule for events that
are no single cell. Every cell then costs one look-up a value and two matrix products. Arrays in
this package are (columns, cells), so that each column's table stays in the processor's cache.
"""
