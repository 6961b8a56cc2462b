import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from edgewise.reading.reference import Reference
from edgewise.results.estimate import select
from edgewise.results.reference import match_reference
from edgewise.stats.metrics import average_precision


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=40))
def test_average_precision_equals_scikit_learns_with_ties(ranked):
    score, true = map(np.array, zip(*ranked, (3, True), strict=True))
    assert average_precision(score, true) == pytest.approx(average_precision_score(true, score))


def test_true_pairs_that_were_not_ranked_count_as_missed():
    assert average_precision(np.array([2.0, 1.0]), np.array([True, True]), total=4) == 0.5


def test_names_match_in_any_case_or_by_alias_and_the_rest_are_listed():
    pairs = [("RAF", "Mek"), ("mek", "raf"), ("p44", "mek"), ("raf", "raf"), ("jnk", "raf")]
    reference = Reference(name="known", pairs=pairs, aliases={"p44": "erk"})
    match = match_reference(reference, ["raf", "mek", "erk"])
    assert match.pairs.tolist() == [[0, 1], [1, 2]]
    assert match.unmatched == ["jnk"]
    assert match.holds(np.array([[1, 2], [2, 1]]), directed=True).tolist() == [False, True]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.floats(0.01, 0.3))
def test_selection_keeps_the_expected_false_share_within_the_rate(probabilities, rate):
    probability = np.array(probabilities).round(1)
    chosen = probability[select(probability, None, rate)]
    assert (1 - chosen).sum() <= rate * len(chosen) + 1e-12
    assert (probability > 1 - rate + 1e-9).sum() <= len(chosen)
