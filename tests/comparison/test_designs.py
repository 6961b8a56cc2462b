import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from edgewise.core.errors import InputError
from edgewise.models.compare.changes import kinds_of_change
from edgewise.models.donors.replicates import Pool, own_strengths
from edgewise.stats.pairs import all_pairs
from tests.comparison.studies import cells_with, compared, study_of, warnings_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def paired(rng, donors=6, change=0.25, cells=600):
    return [
        (cells_with([0.1 + shift], cells, rng, 0.02), {"condition": name, "donor": f"d{donor}"})
        for donor in range(donors)
        for name, shift in (("A", 0), ("B", change))
    ]


def selected(network):
    return np.flatnonzero(network.pair_table()["selected"]).tolist()


@given(st.integers(0, 1000))
def test_swapping_the_sides_negates_the_difference_and_order_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    samples = paired(rng, donors=4, change=0.1, cells=200)[seed % 2 :]
    forward = compared(samples).pair_table()
    shuffled = [samples[index] for index in rng.permutation(len(samples))]
    backward = compared(shuffled, ("b", "a"), seed=2).pair_table()
    np.testing.assert_allclose(forward["difference"], -backward["difference"], atol=1e-8)
    np.testing.assert_allclose(forward["probability"], backward["probability"], atol=0.02)
    np.testing.assert_allclose(forward["lower"], -backward["upper"], atol=0.01)
    np.testing.assert_allclose(forward["difference"], forward["strength_b"] - forward["strength_a"])


def test_pairing_finds_a_change_that_donor_variation_hides_without_it(rng):
    samples = []
    for donor, own in enumerate(np.linspace(-0.35, 0.35, 6)):
        network = [own, *rng.normal(0, 0.1, 14)]
        for name, shift in (("A", 0), ("B", 0.15)):
            cells = cells_with([own + shift, *network[1:]], 3000, rng)
            samples.append((cells, {"condition": name, "donor": f"d{donor}"}))
    assert selected(compared(samples)) == [0]
    unpaired = compared([(cells, labels | {"donor": None}) for cells, labels in samples])
    assert unpaired.estimate.design.startswith("Unpaired")
    assert selected(unpaired) == []


def test_missing_samples_make_a_partly_paired_design(rng):
    network = compared(paired(rng)[1:-1])
    assert (
        "Partly paired design: 5 donors in A and 5 in B, 4 of them in both"
        in network.estimate.method
    )
    assert selected(network) == [0]


def test_one_large_donor_who_responds_alone_is_no_change(rng):
    samples = paired(rng, change=0)
    samples[0] = (cells_with([0.1], 50_000, rng), samples[0][1])
    samples[1] = (cells_with([0.6], 50_000, rng), samples[1][1])
    table = compared(samples).pair_table()
    assert table["probability"][0] < 0.5
    assert table["difference"][0] < 0.15


def test_splitting_a_donors_sample_adds_no_replicates(rng):
    samples = paired(rng, donors=3, change=0.08, cells=4000)
    split = [(part, labels) for cells, labels in samples for part in np.split(cells, 8)]
    whole, parts = compared(samples).pair_table(), compared(split).pair_table()
    np.testing.assert_allclose(parts[["lower", "upper"]], whole[["lower", "upper"]], atol=0.003)


def test_running_a_donor_in_two_batches_adds_no_replicates(rng):
    samples = [
        (cells_with([0.1], 8000, rng, 0.06), {"condition": name, "donor": f"{name}{donor}"})
        for donor in range(4)
        for name in "AB"
    ]
    twice = [
        (half, labels | {"batch": batch})
        for cells, labels in samples
        for half, batch in zip(np.split(cells, 2), "xy", strict=True)
    ]
    widths = [compared(one).pair_table().eval("upper - lower").mean() for one in (samples, twice)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_the_batch_term_removes_an_unbalanced_batch_effect(rng):
    samples = [
        (cells_with([0.5 * (batch == "y")], 2000, rng, 0.01), {"condition": name, "batch": batch})
        for name, batches in (("A", "xxxxxxy"), ("B", "xyyyyyy"))
        for batch in batches
    ]
    assert abs(compared(samples).pair_table()["difference"][0]) < 0.06
    ignored = compared([(cells, labels | {"batch": None}) for cells, labels in samples])
    assert ignored.pair_table()["difference"][0] > 0.3


@pytest.mark.parametrize("batches", ["xyxyxy", "uvwxyz", "xy"])
def test_a_contrast_confounded_with_batch_is_refused(rng, batches):
    samples = [
        (cells, labels | {"batch": batch})
        for (cells, labels), batch in zip(paired(rng), batches, strict=False)
    ]
    with pytest.raises(InputError, match="wholly confounded with batch: A was run in batch"):
        compared(samples)


def test_one_sample_a_condition_is_compared_on_cells_and_says_so(rng):
    samples = paired(rng, donors=1, cells=2000)
    network = compared(samples)
    assert "describes these two samples only" in warnings_of(network)
    assert "these two samples only" in network.estimate.method
    precisions = [np.linalg.inv(np.cov(cells.T)) for cells, _ in samples]
    z = [np.arctanh(-own[0, 1] / np.sqrt(own[0, 0] * own[1, 1])) for own in precisions]
    ends = stats.norm.interval(0.9, z[1] - z[0], np.sqrt(2 / (2000 - 7)))
    row = network.pair_table().iloc[0]
    expected = [np.tanh(np.mean(z) + end / 2) - np.tanh(np.mean(z) - end / 2) for end in ends]
    assert [row["lower"], row["upper"]] == pytest.approx(expected, abs=0.003)


def test_heavy_tails_do_not_narrow_intervals_on_cells(rng):
    covered = []
    for _ in range(30):
        samples = [
            (
                cells_with([0.3], 1500, rng) / np.sqrt(rng.chisquare(5, (1500, 1))),
                {"condition": name},
            )
            for name in "AB"
        ]
        covered.append(compared(samples).pair_table().eval("lower < 0 < upper").mean())
    assert 0.85 < np.mean(covered) < 0.95


def test_one_donors_repeats_describe_that_donor(rng):
    network = compared([(cells, labels | {"donor": "only"}) for cells, labels in paired(rng)])
    assert "describes these samples' donors only" in warnings_of(network)


def test_populations_of_one_tube_are_paired(rng):
    samples = [
        (cells, {"population": labels["condition"], "origin": labels["donor"]})
        for cells, labels in paired(rng)
    ]
    network = compared(samples)
    assert network.estimate.factor == "population"
    assert network.estimate.design.startswith("Paired")
    assert selected(network) == [0]


def test_a_change_in_the_mix_of_populations_is_not_rewiring(rng):
    samples = [
        (
            cells_with([strength], count, rng),
            {"condition": name, "donor": donor, "population": kind},
        )
        for donor in "123456"
        for name, counts in (("A", (3000, 500)), ("B", (500, 3000)))
        for kind, strength, count in zip("TM", (0.0, 0.5), counts, strict=True)
    ]
    assert selected(compared(samples)) == []


def test_unusable_samples_are_named_and_left_out(rng):
    samples = paired(rng)
    samples[0] = (samples[0][0][:3], samples[0][1])
    samples[3][0][:, 2] = 7
    network = compared(samples)
    assert "“d0” in A (only 3 cells)" in warnings_of(network)
    assert "“d1” in B (c does not vary in the cells)" in warnings_of(network)
    assert selected(network) == [0]


def test_a_marker_that_is_constant_on_one_side_is_named(rng):
    samples = paired(rng)
    for cells, _ in samples[1::2]:
        cells[:, 2] = 0
    with pytest.raises(InputError, match="c does not vary in B"):
        compared(samples)


@pytest.mark.parametrize("cells", [10, 16, 40])
def test_small_samples_have_the_stated_mean_and_variance(rng, cells):
    prepared = study_of([(cells_with([0.4], cells, rng), {}) for _ in range(600)])
    values, variance = own_strengths([Pool.of([s]) for s in prepared.samples], all_pairs(6))
    assert values[:, 0].mean() == pytest.approx(np.arctanh(0.4), abs=0.04)
    assert values.var(axis=0).mean() == pytest.approx(variance[0], rel=0.12)


@pytest.mark.parametrize(
    ("between", "message"),
    [(("A", "C"), "condition is A and B"), (("A", "a"), 'Both sides of the comparison are "A"')],
)
def test_wrong_names_are_explained(rng, between, message):
    with pytest.raises(InputError, match=message):
        compared(paired(rng, donors=2), between)


def test_kinds_of_change():
    before, after = np.array([[0, 0.3], [-0.3, 0.02], [-0.2, -0.4], [0.4, 0.2], [0.2, -0.2]]).T
    assert kinds_of_change(before, after).tolist() == [
        "gained", "lost", "stronger", "weaker", "flipped",
    ]  # fmt: skip


def test_a_link_that_crosses_zero_is_never_stronger_or_weaker():
    before, after = np.array([[0.03, -0.051], [-0.06, 0.02], [0.03, -0.04]]).T
    assert kinds_of_change(before, after).tolist() == ["gained", "lost", "flipped"]


def test_absent_changes_are_improbable_at_delta_zero(rng):
    network = compared(paired(rng))
    assert np.median(network.probability(0)[1:]) < 0.2
    assert network.probability(0)[0] > 0.99


def test_a_link_that_only_crosses_the_line_for_drawing_is_not_gained_or_lost():
    before, after = np.array([[0.09, 0.17], [0.19, 0.095], [-0.07, 0.15]]).T
    assert kinds_of_change(before, after).tolist() == ["stronger", "weaker", "flipped"]
