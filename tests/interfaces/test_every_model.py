"""Each model, through storage, every view and every export."""

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.models.registry import MODEL_NAMES, get_model
from edgewise.results.kinds import WithPosterior
from edgewise.results.storage import read_network, write_network
from edgewise.views.catalog import views
from tests.chain import CHAIN, chain_cells

# PyMC takes half a minute to compile `dense`, whose own tests cover it.
MODELS = [name for name in MODEL_NAMES if name != "dense"]


def fit(model):
    cells = chain_cells().assign(condition=["rest", "stimulated"] * 1000)
    options = {"between": ["rest", "stimulated"]} if model == "compare" else {}
    return edgewise.fit(cells, model, **options)


@pytest.fixture(scope="module", params=MODELS)
def network(request):
    return fit(request.param)


def test_the_table_ranks_the_true_links_first(network):
    edges = network.edges()
    assert edges["score"].is_monotonic_decreasing
    assert edges["selected"].dtype == bool
    pairs = list(dict.fromkeys(map(frozenset, zip(edges["source"], edges["target"], strict=True))))
    if network.model == "compare":
        assert not edges["selected"].any()
    else:
        assert set(pairs[:2]) == CHAIN


def test_the_same_seed_gives_the_same_result(network):
    pd.testing.assert_frame_equal(fit(network.model).edges(), network.edges(), check_exact=True)


def test_a_stored_network_gives_the_same_views(network, tmp_path):
    with (tmp_path / "network").open("wb") as file:
        write_network(network, file)
    stored = read_network(tmp_path / "network")
    assert isinstance(stored.estimate, get_model(network.model).result)
    np.testing.assert_array_equal(stored.estimate.strength, network.estimate.strength)
    for view in views().values():
        for question in view.offline(network):
            assert view.compute(stored, question) == view.compute(network, question)


@pytest.mark.parametrize("threshold", [None, 0.6])
def test_every_format_can_be_written(network, threshold):
    for name, form in FORMATS.items():
        if name != "nc" or isinstance(network.estimate, WithPosterior):
            assert len(form.write(network, Display(threshold=threshold))) > 40
