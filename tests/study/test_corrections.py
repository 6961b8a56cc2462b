"""A transform chooses the scale. Only `robust=False` switches the corrections off."""

import json

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.study.recipe import Recipe, from_format_1
from tests.study.making import cells, inspected, prepared


def with_bright_events():
    values = np.random.default_rng(0).normal(5, 0.6, size=(4000, 4))
    values[::100, :3] += 4
    return pd.DataFrame(np.exp(values), columns=list("abcd"))


def stacked():
    return pd.concat([cells(500, seed=seed) + 3 * seed for seed in range(3)], ignore_index=True)


def read_counts():
    rng = np.random.default_rng(0)
    means = np.outer(rng.lognormal(5, 1, 300), rng.uniform(0.3, 3, 12))
    counts = pd.DataFrame(rng.poisson(means)).add_prefix("library")
    return counts.rename("gene{}".format).reset_index(names="gene")


@pytest.mark.parametrize("transform", ["auto", "log", "asinh", "rank"])
def test_bright_events_link_nothing_under_any_transform(transform):
    assert not edgewise.fit(with_bright_events(), transform=transform).edges().selected.any()


def test_the_plain_covariance_must_be_asked_for():
    frame = with_bright_events()
    network = edgewise.fit(frame, transform="log", robust=False)
    np.testing.assert_allclose(network.prepared.correlation(), np.log(frame).corr(), atol=1e-6)
    assert network.edges().selected.sum() == 3


@pytest.mark.parametrize("make", [with_bright_events, stacked, read_counts])
def test_naming_the_transform_that_was_chosen_changes_nothing(make):
    named = prepared(make(), transform=inspected(make()).transform)
    np.testing.assert_array_equal(named.correlation(), prepared(make()).correlation())


@pytest.mark.parametrize("transform", ["auto", "log"])
@pytest.mark.parametrize("robust", [None, False, True])
@pytest.mark.parametrize("split", [None, False, True])
def test_a_recipe_of_format_1_keeps_its_meaning(transform, robust, split):
    saved = {"transform": transform, "robust": robust, "split_stacked": split}
    recipe = Recipe(**from_format_1(saved)).settled()
    meant = [transform == "auto" if choice is None else choice for choice in (robust, split)]
    assert [recipe.robust, recipe.split_stacked] == meant


@pytest.mark.parametrize(
    ("recipe", "samples"), [({"robust": False}, 3), ({"transform": "none", "robust": True}, 1)]
)
def test_a_recipe_exported_in_format_1_repeats_its_samples(tmp_path, recipe, samples):
    path = tmp_path / "recipe.json"
    path.write_text(json.dumps({"model": "sparse", "seed": 0, "recipe": recipe}))
    assert len(edgewise.fit(stacked(), recipe=path).prepared.samples) == samples
