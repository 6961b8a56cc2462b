"""The methods text tells what was done to the cells that the model used, and nothing else."""

import numpy as np
import pandas as pd

import edgewise
from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from tests.study.making import cells


def methods(network):
    return methods_text(network, Display())


def three_conditions():
    counts = {"rest": 300, "drug": 400, "other": 900}
    frames = [cells(count, seed=count).assign(condition=name) for name, count in counts.items()]
    return pd.concat(frames, ignore_index=True)


def test_a_comparison_counts_only_the_cells_that_it_compared():
    network = edgewise.compare(three_conditions(), between=("rest", "drug"))
    assert "used 700 cells in 2 samples (2 conditions)" in methods(network)
    assert "1,600" not in methods(network)
    assert [sample.condition for sample in network.samples] == ["rest", "drug"]


def test_a_population_on_one_side_only_is_not_counted():
    frame = three_conditions().assign(population=["B"] * 200 + ["T"] * 1400)
    assert "used 500 cells" in methods(edgewise.compare(frame, between=("rest", "drug")))


def test_samples_are_said_to_be_centred_only_where_their_means_go_unused():
    assert "centred within each sample" in methods(edgewise.fit(three_conditions()))
    causal = methods(edgewise.fit(three_conditions(), "causal"))
    assert "through its markers' means" in causal
    assert "centred" not in causal


def test_each_correction_is_stated_where_it_ran():
    def stated(frame, **recipe):
        text = methods(edgewise.fit(frame, **recipe))
        return [word for word in ("copula", "heavy tails", "damped") if word in text]

    frame = cells(600)
    assert stated(frame) == ["copula"]
    assert stated(frame.assign(c=np.maximum(frame.c, -0.5))) == ["copula", "heavy tails"]
    dim = frame.assign(c=np.maximum(frame.c, 1.4))
    assert stated(dim) == ["copula", "heavy tails", "damped"]
    assert stated(dim, robust=False) == []


def test_the_populations_of_one_tube_are_not_called_samples():
    text = methods(edgewise.fit(three_conditions().rename(columns={"condition": "population"})))
    assert "in 1 sample (3 populations)" in text and "Groups were combined" in text
    assert "Samples" not in text


def test_the_note_on_centring_counts_samples_and_not_their_populations():
    frame = three_conditions().assign(population=["B", "T"] * 800)
    assert any("each of the 3 samples" in note.text for note in edgewise.fit(frame).notes)
