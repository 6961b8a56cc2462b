import json
from dataclasses import replace

import numpy as np
import pytest

from edgewise.results.estimate import Thresholds
from edgewise.simulation import distortions
from edgewise.simulation.graphs import simulate_network
from edgewise.views.trust.declared import trust
from edgewise.workflow import parse_request
from tests.trust.fits import fitted


def checks_of(network, **sliders):
    answer = trust(network, Thresholds(**sliders))
    json.dumps(answer.model_dump(), allow_nan=False)
    for check in answer.checks:
        assert (check.next_step is not None) == (check.verdict in ("caution", "problem")), check.key
        if check.next_step and check.next_step.refit:
            parse_request({"model": network.model} | check.next_step.refit)
    return {check.key: check for check in answer.checks}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize("cells", [150, 1000, 20_000])
@pytest.mark.parametrize("robust", [False, True])
def test_normal_cells_raise_no_alarm(cells, robust):
    network = fitted(simulate_network("random", 12, 4).draw(cells, 1), robust=robust)
    checks = checks_of(network)
    for key in ("convergence", "shapes", "curvature", "populations", "prior"):
        assert checks[key].verdict == "good", checks[key].answer


def test_an_unsettled_fit_is_a_problem(rng):
    network = fitted(rng.normal(size=(200, 4)))
    unsettled = replace(network.convergence, settled=False, r_hat=1.3)
    network = replace(network, estimate=replace(network.estimate, convergence=unsettled))
    check = checks_of(network)["convergence"]
    assert check.verdict == "problem"
    assert check.facts[0].value == "1.300"
    assert check.next_step.refit == {"effort": 4}


def test_each_kind_of_misfit_is_named_and_the_robust_estimator_corrects_it(rng):
    cells = rng.normal(size=(4000, 5))
    cells[:, 0] = np.exp(cells[:, 0])
    cells[:, 1] = cells[:, 1].clip(min=np.quantile(cells[:, 1], 0.4))
    cells[:, 2] = rng.laplace(size=4000) * rng.uniform(0.5, 1.5, 4000)
    cells[:25, 3] += 6
    check = checks_of(fitted(cells))["shapes"]
    assert check.verdict == "caution"
    assert {row[0]: row[1] for row in check.table.rows} == {
        "m1": "a long bright tail",
        "m2": "40% at the floor",
        "m3": "heavy tails",
        "m4": "outliers",
        "m5": "as expected",
    }
    assert checks_of(fitted(cells, robust=True))["shapes"].verdict == "good"


@pytest.mark.parametrize("robust", [False, True])
def test_a_curve_is_found_where_no_link_is(robust, rng):
    cells = rng.normal(size=(1500, 5))
    cells[:, 1] += 0.4 * cells[:, 3] ** 2
    check = checks_of(fitted(cells, robust=robust))["curvature"]
    assert [row[0] for row in check.table.rows] == ["m2 against m4"]


@pytest.mark.parametrize(
    "distortion", ["skew", "jittered floor", "floor", "heavy tails", "outliers"]
)
def test_corrected_distortions_pass_for_neither_curves_nor_mixtures(distortion, rng):
    cells = simulate_network("random", 10, 2).draw(10_000, rng)
    checks = checks_of(fitted(distortions.DISTORTIONS[distortion](cells, rng), robust=True))
    assert [checks[key].verdict for key in ("curvature", "populations")] == [
        "neutral" if distortion == "floor" else "good",
        "good",
    ]


def test_a_mixture_is_found_with_the_link_it_makes(rng):
    cells = rng.normal(size=(3000, 5))
    cells[:, 2] += cells[:, 3]
    cells[:1000, :2] += 4.5
    check = checks_of(fitted(cells))["populations"]
    assert check.verdict == "caution"
    assert [row[0] for row in check.table.rows] == ["m1 – m2"]


def test_a_mixture_that_no_single_marker_shows_is_found(rng):
    cells = rng.normal(size=(3000, 12))
    cells[:1500] += 1.5
    assert "the markers combined" in checks_of(fitted(cells))["populations"].answer


def test_samples_with_different_means_are_no_mixture(rng):
    sample = np.arange(3000) % 2
    network = fitted(rng.normal(size=(3000, 4)) + 6 * sample[:, None], sample=sample)
    assert checks_of(network)["populations"].verdict == "good"


def test_a_link_near_delta_is_the_one_that_changes(rng):
    cells = rng.normal(size=(50_000, 4))
    cells[:, 1] += 0.125 * cells[:, 0]
    cells[:, 3] += cells[:, 2]
    check = checks_of(fitted(cells))["threshold"]
    assert check.table.rows == [["m1 – m2", "yes (1.00)", "yes (1.00)", "no (0.00)"]]
    assert check.verdict == "neutral"
    assert check.answer.endswith("With δ = 0.15, 1 of 2 dropped out: m1 – m2.")


@pytest.mark.parametrize("sign", [1, -1])
def test_a_link_left_by_a_noisy_marker_is_named_with_the_noise_added(sign, rng):
    cells = rng.normal(size=(100_000, 4))
    cells[:, [0, 2]] += 1.5 * cells[:, [1]] * [1, sign]
    assert checks_of(fitted(cells))["noise"].verdict == "good"
    cells[:, 1] += rng.normal(0, 1 / 3, len(cells))
    [(link, marker, share)] = checks_of(fitted(cells))["noise"].table.rows
    assert (link, marker) == ("m1 – m3", "m2")
    assert float(share.rstrip("%")) == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize("model", ["sparse", "glasso", "hill-climb", "nodewise"])
@pytest.mark.parametrize("shape", [(15, 2), (30, 40), (300, 6)])
def test_every_kind_of_model_and_table_gets_an_answer(model, shape, rng):
    cells = rng.normal(size=shape)
    cells[:, 1] += cells[:, 0]
    checks = checks_of(fitted(cells, model, expression=model == "nodewise"))
    assert {"convergence", "shapes", "curvature", "populations"} <= checks.keys()
    assert checks["convergence"].verdict == "good"


def test_marker_names_stay_text_in_figures(rng):
    cells = rng.normal(size=(2000, 3))
    cells[:, 1] += cells[:, 0] ** 2
    checks = checks_of(fitted(cells, markers=["<b>a</b>", "<a href='x'>b</a>", "c"])).values()
    drawn = [(f.data, f.layout) for check in checks for f in check.figures + check.gallery]
    assert "&lt;b&gt;a" in str(drawn)
    assert "<b>" not in str(drawn)
    assert "<a " not in str(drawn)


def test_the_checks_speak_of_the_links_that_the_sliders_show():
    network = fitted(simulate_network("random", 10, 4).draw(400, 1))
    own = network.edges().selected.sum()
    shown = (network.edges(delta=0.25).probability > 0.9).sum()
    assert 0 < shown < own
    assert trust(network, Thresholds(delta=0.25, threshold=0.9)).links == shown
    checks = checks_of(network, delta=0.25, threshold=0.9)
    assert "stronger than 0.25" in checks["prior"].answer
    assert f"All {shown} links held with δ = 0.125" in checks["threshold"].answer
    lenient = checks_of(network, threshold=0.001)["prior"]
    assert "add little" in lenient.answer
    assert checks_of(network, threshold=lenient.next_step.threshold)["prior"].verdict == "good"
