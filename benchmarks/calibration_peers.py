"""Other programs' answers on the calibration cases, each at its own default settings.

A peer returns three (pairs,) arrays: its belief that ρ is not zero, its estimate of ρ (NaN where
it has none), and a score that ranks the pairs.
"""

import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.covariance import GraphicalLassoCV

from benchmarks.harness import find_r, run_r
from edgewise.core.arrays import Array
from edgewise.stats.pairs import all_pairs, partial_correlations

Peer = Callable[[Array], Array]

R_FRAME = """
files <- commandArgs(TRUE); n <- as.integer(files[2]); set.seed(1)
x <- matrix(readBin(files[1], "double", file.size(files[1]) / 8), n)
invisible(capture.output({{ {body} }}))
pairs <- function(m) {{ m <- as.matrix(m); t(m)[lower.tri(m)] }}
rho <- if (is.null(K)) NaN * pairs(belief) else -pairs(cov2cor(as.matrix(K)))
cat(pairs(belief), rho, pairs(score))
"""
R_PEERS = {
    "BDgraph": (
        "BDgraph",
        "fit <- bdgraph(x, cores = 1); score <- belief <- fit$p_links; K <- fit$K_hat",
    ),
    "bdgraph.mpl": (
        "BDgraph",
        "score <- belief <- bdgraph.mpl(x, cores = 1)$p_links; K <- NULL",
    ),
    "huge (glasso, EBIC)": (
        "huge",
        "fit <- huge.select(huge(x, method = 'glasso', nlambda = 30), criterion = 'ebic'); "
        "K <- fit$opt.icov; belief <- 1 * (K != 0); score <- Reduce('+', fit$path)",
    ),
    "bnlearn (hc, moralised)": (
        "bnlearn",
        "score <- belief <- amat(moral(hc(as.data.frame(x)))); K <- NULL",
    ),
}


def _r_peer(package: str, body: str, cells: Array) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cells"
        cells.T.tofile(path)
        script = R_FRAME.format(body=body).strip().replace("\n", "; ")
        return np.array(run_r(package, script, path, len(cells)).split(), float).reshape(3, -1)


def _graphical_lasso(cells: Array) -> Array:
    with warnings.catch_warnings(action="ignore"):
        precision = GraphicalLassoCV().fit(cells).precision_
    strength = partial_correlations(precision, all_pairs(len(precision)))
    return np.array([strength != 0, strength, np.abs(strength)])


def installed_peers() -> dict[str, Peer]:
    peers = {}
    for name, (package, body) in R_PEERS.items():
        if find_r(package):
            peers[name] = partial(_r_peer, package, body)
        else:
            print(f"{name} is not installed.")
    return peers | {"GraphicalLassoCV": _graphical_lasso}
