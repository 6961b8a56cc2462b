"""Cells with few counts show no gap between their types, but the types still link their genes."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.study.detect.vocabulary import DEPTH_NAME
from edgewise.study.plan.plan import Plan

CAUSE = "a hidden mix of cell types"
FEWEST_COUNTS = 500
# A type changes many genes at once, where a pathway joins a few.
FEWEST_GENES, LEAST_SHARE = 8, 0.2
# In standard errors.
MAYBE, SURELY = 2, 4


def may_hide_types(plan: Plan) -> bool:
    columns, found = plan.panel.measured, plan.cell_types
    if found is None or found.labelled or len(found.owners) > 1 or not plan.scales.counts:
        return False
    has_depth = any(column.name == DEPTH_NAME for column in columns)
    return has_depth and np.median(plan.subset.of(columns).sum(axis=1)) < FEWEST_COUNTS


def made_by_types(covariance: Array, genes: int, cells: int) -> Array:
    """(genes, genes) how far the leading common factor of the genes could have linked each pair.

    `covariance` has the covariates after the genes.
    """
    own, between = covariance[:genes, :genes], covariance[genes:, :genes]
    own = own - between.T @ np.linalg.lstsq(covariance[genes:, genes:], between)[0]
    spread = np.sqrt(own.diagonal().clip(min=1e-12))
    apart = own / np.outer(spread, spread) - np.eye(genes)
    # What lifts all genes alike is depth, which the other genes' total measures imperfectly.
    apart -= apart.mean(axis=0) + apart.mean(axis=1, keepdims=True) - apart.mean()
    sizes, directions = np.linalg.eigh(apart)
    loadings = np.abs(directions[:, -1]) * np.sqrt(max(sizes[-1], 0))
    # Noise alone gives a leading eigenvalue of up to this (Marchenko and Pastur 1967).
    noise = (1 + np.sqrt(genes / cells)) ** 2 - 1
    errors = loadings * np.sqrt(cells * (loadings @ loadings) / (1 + loadings @ loadings))
    if sizes[-1] < 1.5 * noise or (errors > SURELY).sum() < max(FEWEST_GENES, LEAST_SHARE * genes):
        return np.zeros((genes, genes))
    follows = _surely(errors)
    beyond = _surely((np.abs(apart) - 2 * np.outer(loadings, loadings)) * np.sqrt(cells) - 1)
    return np.minimum.outer(follows, follows) * (1 - beyond)


def _surely(errors: Array) -> Array:
    return ((errors - MAYBE) / (SURELY - MAYBE)).clip(0, 1)
