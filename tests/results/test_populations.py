import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import edgewise
from edgewise.cli import main
from edgewise.core.errors import InputError
from edgewise.examples import blood
from edgewise.results.estimate import Thresholds
from edgewise.stats.posterior import Posterior
from edgewise.stats.selection import best_of
from edgewise.views.catalog import views

NAMES = np.array(list(blood.TYPES))
PLANTED = {frozenset(pair): np.array(by_type) for pair, by_type in blood.LINKS.items()}


@pytest.fixture(scope="module")
def cells():
    return blood.simulate().rename(columns={"type": "population"}).drop(columns=list(blood.SURFACE))


@pytest.fixture(scope="module")
def network(cells):
    return edgewise.fit(cells)


def by_pair(table):
    return {frozenset((row.source, row.target)): row for row in table.itertuples()}


def test_the_whole_has_every_planted_link_and_says_where_it_holds(network):
    edges = by_pair(network.edges().query("selected"))
    assert edges.keys() == PLANTED.keys()
    for pair, row in edges.items():
        assert row.probability > 0.99
        assert set(row.holds_in.split("; ")) == set(NAMES[PLANTED[pair] != 0])
    lone, flipped = edges[frozenset(("pBtk", "pPLCg2"))], edges[frozenset(("pStat1", "pStat3"))]
    assert (lone.strength_in, lone.opposite_in) == ("B", "")
    assert lone.partial_correlation == pytest.approx(0.45, abs=0.05)
    assert {flipped.strength_in, flipped.opposite_in} == {"B", "Monocyte"}
    assert edges[frozenset(("pAkt", "pS6"))].strength_in == ""


def test_each_population_has_its_own_strengths(network):
    table = network.edges(by_population=True)
    assert len(table) == 5 * 66
    for at, name in enumerate(NAMES):
        for pair, row in by_pair(table[table["population"] == name]).items():
            planted = PLANTED[pair][at] if pair in PLANTED else 0
            assert row.partial_correlation == pytest.approx(planted, abs=0.08)
    with pytest.raises(InputError, match="Choose one of: CD4 T"):
        network.within("Platelets")


def test_a_link_between_populations_is_what_the_mixed_cells_give(cells, network):
    mixed = np.arcsinh(cells[list(blood.SIGNALS)] / 5)
    precision = np.linalg.inv((mixed - mixed.groupby(cells["donor"]).transform("mean")).cov())
    a, b = map(blood.SIGNALS.index, ("pp38", "pStat1"))
    row = by_pair(network.edges())[frozenset(("pp38", "pStat1"))]
    expected = -precision[a, b] / np.sqrt(precision[a, a] * precision[b, b])
    assert row.probability < 0.1
    assert row.between_only == pytest.approx(expected, abs=0.04)
    groups = edgewise.view(network, "edge", source="pp38", target="pStat1").groups.data[0]
    assert groups["text"][np.argmax(groups["x"])] == "Monocyte"


def test_many_small_populations_without_links_make_no_edge():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(rng.normal(size=(20 * 80 + 12, 8)), columns=list("abcdefgh"))
    cells["population"] = [f"type {at // 80}" for at in range(len(cells))]
    network = edgewise.fit(cells)
    assert len(network.populations) == 20
    assert network.edges()["probability"].max() < 0.5
    assert any("No network is given for type 20" in note.text for note in network.notes)


@given(st.floats(0.1, 0.5), st.floats(0.01, 0.05), st.integers(1, 10), st.floats(0.05, 0.5))
def test_picking_the_best_divides_the_odds(mean, spread, candidates, delta):
    draws = norm.ppf((np.arange(4000) + 0.5) / 4000, mean, spread).reshape(4, -1, 1)
    whole = Posterior(draws, np.ones(1), Posterior.from_draws(draws).sizes)
    above = (np.abs(draws) > delta).mean()
    expected = above / (above + candidates * (1 - above))
    picked = best_of(whole, candidates)
    assert (np.abs(picked.draws) > delta).mean() == pytest.approx(expected, abs=0.005)
    assert picked.probability(delta)[0] == pytest.approx(expected, abs=0.06)


def test_populations_are_stored_and_exported(network, tmp_path):
    network.save(tmp_path / "saved")
    again = edgewise.load(tmp_path / "saved")
    pd.testing.assert_frame_equal(
        again.edges(by_population=True), network.edges(by_population=True)
    )
    edgewise.export(again, tmp_path / "b.csv", population="B")
    assert by_pair(pd.read_csv(tmp_path / "b.csv").query("selected")).keys() == {
        pair for pair, by_type in PLANTED.items() if by_type[3]
    }
    edgewise.export(again, tmp_path / "b.txt", population="B")
    assert "one population alone: B." in (tmp_path / "b.txt").read_text()
    edgewise.export(again, tmp_path / "all.svg", between=True)
    dashed = len(
        ElementTree.parse(tmp_path / "all.svg").findall("*[@id='edges']/*[@stroke-dasharray]")
    )
    assert dashed == network.edges()["between_only"].count() > 0


@pytest.mark.parametrize("model", ["neighbourhood", "cholesky", "nodewise", "hill-climb", "causal"])
def test_every_kind_of_model_finds_a_link_of_one_population(model):
    values = np.random.default_rng(0).normal(size=(2000, 4))
    values[:, 1] += 0.6 * values[:, 0]
    values[:200, 3] += 0.8 * values[:200, 2]
    cells = pd.DataFrame(values, columns=list("abcd")).assign(
        population=["rare"] * 200 + ["common"] * 1800, condition=["rest", "stimulated"] * 1000
    )
    network = edgewise.fit(cells, model)
    for name, pairs in (("rare", ["ab", "cd"]), ("common", ["ab"])):
        own = network.within(name)
        table = own.table()
        strong = table.frame().iloc[table.lines].query("abs(partial_correlation) > 0.2")
        assert by_pair(strong).keys() == set(map(frozenset, pairs))
        for view in views().values():
            for question in view.offline(own):
                view.compute(own, question)
    table = network.table()
    lone = by_pair(table.frame().iloc[table.lines])[frozenset("cd")]
    assert lone.strength_in == "rare"
    assert lone.partial_correlation == pytest.approx(0.8 / np.hypot(1, 0.8), abs=0.12)
    for view in views().values():
        for question in view.offline(network):
            view.compute(network, question)


WITHOUT_POSTERIOR = [
    *(("glasso", {}), ("hub-glasso", {}), ("scale-free-glasso", {}), ("nodewise", {})),
    *(("hill-climb", {"bootstrap": 5}), ("hill-climb", {"moralise": True})),
]


def cancelling_cells(markers=6):
    """Only m0 and m1 are linked, with opposite signs. The types differ in every marker's level."""
    values = np.random.default_rng(0).normal(size=(2000, markers))
    values[:, 1] += np.repeat([0.8, -0.6], 1000) * values[:, 0]
    values[1000:] += 3
    cells = pd.DataFrame(values).add_prefix("m")
    return cells.assign(population=np.repeat(["one", "other"], 1000))


@pytest.mark.parametrize(("model", "options"), WITHOUT_POSTERIOR)
def test_signs_that_cancel_are_drawn_and_levels_make_no_link(model, options, tmp_path):
    edgewise.fit(cancelling_cells(), model, **options).save(tmp_path / "saved")
    network = edgewise.load(tmp_path / "saved")
    (line,) = network.edges().query("selected and abs(partial_correlation) > 0.1").itertuples()
    assert {line.source, line.target} == {"m0", "m1"}
    assert (line.strength_in, line.opposite_in) == ("one", "other")
    assert line.partial_correlation == network.within("one").edges()["partial_correlation"][0] > 0.5
    assert not network.table().arrow.any()
    assert edgewise.view(network, "edge", source="m1", target="m0").population == "one"
    assert edgewise.view(network, "edge", source="m2", target="m0").population is None


@pytest.mark.parametrize("model", ["glasso", "nodewise"])
def test_a_wide_table_gains_a_pair_that_the_pool_did_not_list(model):
    cells = cancelling_cells(markers=210)
    cells["m1"] -= np.repeat([0.2, 0], 1000) * cells["m0"]
    network = edgewise.fit(cells, model, layout="cells", robust=False)
    (line,) = network.edges().query("selected and abs(partial_correlation) > 0.25").itertuples()
    assert {line.source, line.target} == {"m0", "m1"}
    assert {line.strength_in, line.opposite_in} == {"one", "other"}


def test_a_lone_link_follows_the_penalty_slider_and_is_resampled_in_its_own_cells():
    cells = cancelling_cells()
    cells["m1"] -= np.repeat([0.2, 0], 1000) * cells["m0"]
    cells["m3"] += 0.3 * cells["m2"]
    network = edgewise.fit(cells, "glasso")
    path = network.estimate
    slid = [network.table(Thresholds(threshold=at)).strength for at in path.penalties]
    np.testing.assert_allclose(slid[path.chosen], path.strength, atol=1e-6)
    assert slid[0][0] == 0 < abs(slid[path.chosen][0])
    resampled = edgewise.analyse(edgewise.fit(cells, "hill-climb"), "bootstrap", resamples=10)
    assert by_pair(pd.DataFrame(resampled.model_dump()))[frozenset(("m0", "m1"))].confidence == 1


@pytest.mark.parametrize("model", ["glasso", "hill-climb", "nodewise"])
def test_chance_links_of_small_populations_stay_out_of_the_whole(model):
    cells = pd.DataFrame(np.random.default_rng(0).normal(size=(12 * 60, 8))).add_prefix("m")
    network = edgewise.fit(cells.assign(population=np.repeat(list("abcdefghijkl"), 60)), model)
    assert len(network.populations) == 12
    assert not any(network.estimate.strength_in)


def test_causal_keeps_a_link_whose_signs_cancel():
    values = np.random.default_rng(0).normal(size=(2000, 3))
    values[:, 1] += np.repeat([0.6, -0.6], 1000) * values[:, 0]
    cells = pd.DataFrame(values, columns=list("abc")).assign(
        population=np.repeat(["one", "other"], 1000), condition=["rest", "stimulated"] * 1000
    )
    table = edgewise.fit(cells, "causal").table()
    (line,) = table.frame().iloc[table.lines].itertuples()
    assert {line.source, line.target} == {"a", "b"}
    assert {line.strength_in, line.opposite_in} == {"one", "other"}
    assert abs(line.partial_correlation) == pytest.approx(0.6 / np.hypot(1, 0.6), abs=0.06)
    assert not line.selected


def test_the_unlabelled_example_gives_its_planted_links(tmp_path):
    network = edgewise.fit(blood.EXAMPLE.write(tmp_path))
    assert len(network.populations) == len(NAMES)
    assert by_pair(network.edges().query("selected")).keys() == PLANTED.keys()


def test_the_command_line_lists_each_population(cells, tmp_path, capfd):
    cells.to_csv(tmp_path / "cells.csv", index=False)
    main(["fit", str(tmp_path / "cells.csv"), "--model", "glasso", "--by-population"])
    table = pd.read_csv(io.StringIO(capfd.readouterr().out))
    strong = table.query("source == 'pBtk' and target == 'pPLCg2' and partial_correlation > 0.2")
    assert list(strong["population"]) == ["B"]
