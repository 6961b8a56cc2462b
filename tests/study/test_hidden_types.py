"""Types too shallowly sequenced to be found make no sure links, and cost no true ones."""

import numpy as np
import pandas as pd
import pytest

import edgewise

TRUE_LINKS = {frozenset((f"G{at}", f"G{at + 1}")) for at in (0, 2, 4)}


def shallow_counts(mix, cells=1_000):
    random = np.random.default_rng(0)
    levels = random.normal(0, 0.5, (cells, 300)) + random.normal(0, 0.3, (cells, 1))
    levels[:, 40:] -= 3
    levels[:, :6] += np.repeat(random.normal(0, 0.8, (cells, 3)), 2, axis=1)
    levels[:, 10:34] += mix * np.outer(random.choice([-1, 1], cells), np.resize([1, -1], 24))
    names = [f"cell_{at}" for at in range(cells)], [f"G{at}" for at in range(300)]
    return pd.DataFrame(random.poisson(np.exp(levels)), *names)


@pytest.mark.parametrize("mix", [0, 0.35])
def test_the_true_links_are_drawn_and_none_among_the_types_genes(mix):
    network = edgewise.fit(shallow_counts(mix))
    drawn = network.edges().query("selected")
    links = set(map(frozenset, zip(drawn.source, drawn.target, strict=True)))
    assert links >= TRUE_LINKS
    assert not [link for link in links if link <= {f"G{at}" for at in range(10, 34)}]
    assert any("hidden mix" in note.text for note in network.notes) == bool(mix)
