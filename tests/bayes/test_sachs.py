"""The reference figures for the 853 baseline cells of Sachs et al. (2005)."""

import numpy as np
import pytest
from scipy import stats

from edgewise.models import dense
from edgewise.stats.metrics import average_precision
from tests.bayes.fits import by_pair, pair
from tests.fitting import fit

CLEAR = {
    pair(text) for text in ("erk-akt", "raf-mek", "pkc-p38", "pip2-pip3", "pkc-jnk", "akt-pka")
}
WEAK = {pair("p38-jnk"), pair("plc-pip3")}


@pytest.fixture(scope="module")
def consensus(sachs_consensus):
    return {frozenset(arc) for arc in sachs_consensus}


def selected(network, **view):
    return {edge for edge, chosen in by_pair(network, "selected", **view).items() if chosen}


def precision_against(network, reference):
    scores = by_pair(network, "score")
    true = np.array([edge in reference for edge in scores])
    return average_precision(np.array(list(scores.values())), true)


def test_sparse_finds_the_clear_edges(sachs_baseline):
    network = fit(sachs_baseline)
    assert network.convergence.settled
    assert selected(network) == CLEAR | WEAK
    assert by_pair(network, "partial_correlation")[pair("erk-akt")] == pytest.approx(0.85, abs=0.01)


def test_dense(sachs_baseline, consensus):
    network = fit(sachs_baseline, "dense")
    probability = by_pair(network)
    assert min(probability[edge] for edge in CLEAR) > 0.995
    assert probability[pair("p38-jnk")] == pytest.approx(0.86, abs=0.025)
    assert probability[pair("plc-pip3")] == pytest.approx(0.60, abs=0.025)
    rest = max(value for edge, value in probability.items() if edge not in CLEAR | WEAK)
    assert rest == pytest.approx(0.33, abs=0.025)
    assert precision_against(network, consensus) == pytest.approx(0.63, abs=0.02)
    assert network.convergence.settled
    assert network.convergence.divergences == 0


def test_dense_prior_is_the_closed_form(sachs_baseline):
    """Under LKJ(η), a correlation given all other markers is Beta(η, η) on (-1, 1)."""
    drawn = dense.prior_strengths(sachs_baseline, dense.DenseOptions())
    beta = stats.beta(2, 2, loc=-1, scale=2)
    assert drawn.std() == pytest.approx(beta.std(), abs=0.005)
    assert (abs(drawn) > 0.1).mean() == pytest.approx(2 * beta.sf(0.1), abs=0.005)


def test_neighbourhood(sachs_baseline):
    network = fit(sachs_baseline, "neighbourhood", target_error=0.005)
    assert selected(network) == CLEAR
    both, either = by_pair(network), by_pair(network, rule="or")
    figures = {"akt-pka": (0.93, 1.00), "p38-jnk": (0.27, 0.86), "plc-pip3": (0.13, 0.63)}
    for edge, expected in figures.items():
        assert (both[pair(edge)], either[pair(edge)]) == pytest.approx(expected, abs=0.03)
