"""The public calls name and describe their options, and a network outlives its process."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.core.errors import InputError
from edgewise.exports.display import Display
from edgewise.library.inputs import MATCHING, SIDE_FILES
from edgewise.models.registry import get_model
from tests.chain import chain_cells

CALLS = [name for name in edgewise.__all__ if inspect.isfunction(getattr(edgewise, name))]
INPUT = {"data", "recipe", *edgewise.Recipe.model_fields, *SIDE_FILES, *MATCHING}


def parameters(name):
    return set(inspect.signature(getattr(edgewise, name)).parameters)


def test_signatures_keep_step_with_the_options_classes():
    assert parameters("inspect") == INPUT
    assert parameters("fit") >= INPUT
    assert parameters("compare") == {*INPUT, *get_model("compare").options.model_fields, "progress"}
    assert parameters("export") == {"network", "path", *Display.model_fields}


@pytest.mark.parametrize("name", CALLS)
def test_every_parameter_is_described(name):
    section = inspect.getdoc(getattr(edgewise, name)).partition("Parameters\n----------\n")[2]
    assert set(re.findall(r"^\**(\w+)\n    (?!None)\S", section, re.M)) == parameters(name)


@pytest.mark.parametrize("model", ["sparse", "glasso", "hill-climb"])
def test_a_saved_network_answers_as_the_fresh_one(model, tmp_path):
    cells = chain_cells()
    first, second = cells.columns[:2]
    known = pd.DataFrame({"from": [first], "to": [second]})
    fresh = edgewise.fit(cells, model, reference=known, seed=3)
    fresh.save(tmp_path / "chain")
    loaded = edgewise.load(str(tmp_path / "chain"))
    pd.testing.assert_frame_equal(loaded.edges(), fresh.edges())
    answers, texts = [], []
    for network in (fresh, loaded):
        answers.append(
            edgewise.view(network, "edge", source=first, target=second).model_dump_json()
        )
        edgewise.export(network, tmp_path / "methods.txt")
        texts.append((tmp_path / "methods.txt").read_bytes())
    assert answers[0] == answers[1]
    assert texts[0] == texts[1]


def test_loading_anything_else_is_explained(tmp_path):
    with pytest.raises(edgewise.InputError, match="cannot be opened"):
        edgewise.load(tmp_path / "missing.npz")
    chain_cells().to_csv(tmp_path / "cells.csv")
    with pytest.raises(edgewise.InputError, match="not a network"):
        edgewise.load(tmp_path / "cells.csv")


@pytest.mark.parametrize("call", [edgewise.fit, edgewise.inspect, edgewise.populations])
@pytest.mark.parametrize(
    "data", [np.ones((9, 3)), np.ones(9), [np.ones((9, 3))], [[1, 2]], {"a": [1, 2]}, None]
)
def test_bare_numbers_are_asked_for_their_markers(call, data):
    with pytest.raises(InputError, match="columns=markers"):
        call(data)
