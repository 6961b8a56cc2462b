import json

import numpy as np
import pytest

from edgewise import workflow
from edgewise.service.jobs import provisional
from edgewise.study.study import open_study
from tests.service.tables import CHAIN, chain_frame


class Drawn(Exception):
    pass


def first_graph(cells, path, **options):
    """The first that the page could be given, if any is before the fit ends."""

    def look(stage, fraction=None):
        if path.exists():
            raise Drawn

    request = workflow.parse_request(options | {"transform": "none"})
    try:
        workflow.run_fit(open_study(cells), request, provisional.Previewer(look, path))
    except Drawn:
        return json.loads(path.read_text())


def best_three(graph):
    names = graph["markers"]
    return {frozenset((names[e["source"]], names[e["target"]])) for e in graph["edges"][:3]}


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(provisional, "FIRST_SECONDS", 0)


@pytest.mark.parametrize("model", ["sparse", "horseshoe", "neighbourhood", "student", "cholesky"])
def test_every_sampler_is_drawn_before_it_ends_with_donors_as_replicates(model, tmp_path, at_once):
    cells = chain_frame(cells=120).assign(donor=np.arange(120) % 4)
    graph = first_graph(cells, tmp_path / "graph", model=model, target_error=0.001, effort=20)
    assert best_three(graph) == CHAIN
    assert any("between the 4 donors" in note["text"] for note in graph["notes"])


def test_all_populations_together_are_drawn_while_each_is_fitted(tmp_path, at_once):
    graph = first_graph(chain_frame().assign(population=list("xyz") * 200), tmp_path / "graph")
    assert (graph["cells"], graph["own_networks"], best_three(graph)) == (600, [], CHAIN)


def test_a_quick_fit_spends_nothing_on_drawing(tmp_path, monkeypatch):
    monkeypatch.setattr(provisional, "FIRST_SECONDS", 3600)
    cells = chain_frame().assign(population=list("xyz") * 200)
    assert first_graph(cells, tmp_path / "graph") is None
