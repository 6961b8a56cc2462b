import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edgewise
from edgewise.core.errors import EdgewiseError, InputError
from edgewise.study.checks import gather
from edgewise.study.inspection import inspect_study
from edgewise.study.plan.cells import STAGES, survey
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare
from tests.study.making import cells, check, inspected, prepared, saved


@pytest.mark.parametrize(
    ("extra", "kind", "words"),
    [
        (lambda f: 7.5, "constant", "constant in every cell for e"),
        (lambda f: f["c"], "copied-column", "e is a copy of c"),
        (lambda f: 9000 - 2 * f["c"], "copied-column", "e is a copy of c"),
        (lambda f: np.arcsinh(f["c"] / 5), "copied-column", "e is a copy of c"),
        (
            lambda f: (f["a"] + f["d"]).round(3),
            "collinear",
            "e can be calculated exactly from a and d",
        ),
        (lambda f: f["a"] / f["d"], "collinear", "from a and d"),
        (lambda f: np.where(f.index % 3, np.nan, f["a"] ** 2), "missing-values", "missing in 66%"),
        (lambda f: np.where(f.index % 100, 0, f["a"]), "no-signal", "e (99%)"),
    ],
)
def test_a_column_that_would_spoil_the_fit_is_left_out_and_named(extra, kind, words):
    frame = np.exp(4 + cells(200))
    spoiled = frame.assign(e=extra(frame))
    assert words in check(inspected(spoiled), kind).text
    result, clean = (
        prepared(spoiled, transform="rank", robust=False),
        prepared(frame, transform="rank", robust=False),
    )
    assert result.markers == tuple("abcd")
    np.testing.assert_allclose(result.correlation(), clean.correlation())


def test_strongly_linked_markers_and_a_wild_cell_are_no_copies():
    frame = cells(500)
    frame["b"] = frame["a"] + 0.02 * frame["b"]
    frame.loc[0, ["c", "d"]] = 1e7
    assert inspected(frame).markers == list("abcd")


def test_a_few_incomplete_cells_are_left_out_and_counted():
    frame = cells(500)
    frame.loc[:9, "a"] = frame.loc[5:19, "c"] = np.nan
    result = prepared(frame, transform="none", robust=False)
    np.testing.assert_allclose(result.correlation(), frame.dropna().corr())
    assert inspected(frame).kept == result.count == 480
    assert "Missing values excluded 20 cells." in result.steps


def test_a_gappy_marker_can_be_kept_at_the_price_of_its_cells():
    frame = cells(500)
    frame.loc[:199, "d"] = np.nan
    remedy = check(inspected(frame), "missing-values").remedies[0].recipe
    result = prepared(frame, **dict(remedy))
    assert (len(result.markers), result.count) == (4, 300)
    assert "40% of the cells" in result.notes[0].text


def test_floors_and_saturation_are_reported():
    frame = np.exp(5 + cells(1000))
    frame["c"] = (frame["c"] - frame["c"].quantile(0.7)).clip(lower=0)
    frame["d"] = frame["d"].clip(upper=frame["d"].quantile(0.8))
    found = inspected(frame)
    assert "c (70%)" in check(found, "mostly-zero").text
    remedy = check(found, "saturated").remedies[0].recipe
    assert prepared(frame, **dict(remedy)).count == pytest.approx(800, abs=1)
    assert prepared(frame).floor_shares == pytest.approx([0, 0, 0.7, 0])
    assert not inspected(cells(1000)).checks


@pytest.mark.parametrize("model", ["sparse", "glasso"])
def test_fewer_cells_than_markers_is_a_small_study_with_a_warning(model):
    network = edgewise.fit(cells(12, [f"CD{number}" for number in range(20)]), model)
    assert network.prepared.kind == "cells"
    assert len(network.markers) == 20
    assert any("fewer cells than markers" in note.text for note in network.notes)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    "matrix",
    [pd.DataFrame.corr, pd.DataFrame.cov, lambda f: (f + f.sum(axis=1).to_numpy()[:, None]).corr()],
)
def test_a_correlation_matrix_is_not_cells(tmp_path, matrix, index):
    matrix(cells(100, "abcdefgh")).round(3).to_csv(tmp_path / "r.csv", index=index)
    with pytest.raises(InputError, match=r"r\.csv is a correlation or covariance matrix"):
        prepared(tmp_path / "r.csv")


def test_a_table_of_statistics_is_not_cells_unless_the_user_insists():
    frame = cells(30).assign(name=[f"tube {number}.fcs" for number in range(30)])
    refusal = check(inspected(frame), "not-cells")
    assert refusal.level == "error"
    assert prepared(frame, **dict(refusal.remedies[0].recipe)).count == 30


def test_the_same_file_twice_counts_once(tmp_path):
    frame = cells()
    files = saved(tmp_path, first_copy=frame[list("dcba")], first=frame, other=cells(seed=1))
    assert [sample.name for sample in prepared(files).samples] == ["first", "other"]
    assert prepared(files, keep_copies=True).count == 600


def test_pasted_columns_cost_the_sample_in_which_they_lost_their_links(tmp_path):
    original, pasted = cells(600, seed=1), cells(500, seed=2)
    pasted["a"] = original["a"]
    result = prepared(saved(tmp_path, pasted=pasted, original=original))
    assert [sample.name for sample in result.samples] == ["original"]


def test_pasted_columns_that_hide_no_link_are_reported_with_both_remedies(tmp_path):
    original, pasted = cells(600, seed=1), cells(500, seed=2)
    pasted["d"] = original["d"]
    files = saved(tmp_path, original=original, pasted=pasted)
    found = inspected(files)
    assert found.kept == 1100
    remedies = check(found, "copied-sample").remedies
    assert [prepared(files, **dict(remedy.recipe)).count for remedy in remedies] == [600, 500, 1100]


COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: np.exp(rng.normal(4, 2, n)),
    "counts": lambda rng, n: rng.poisson(0.3, n),
    "gappy": lambda rng, n: np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
    "infinite": lambda rng, n: np.where(rng.random(n) < 0.05, np.inf, rng.normal(size=n)),
    "tiny": lambda rng, n: 1e-12 * rng.normal(size=n),
    "huge": lambda rng, n: 1e200 * rng.normal(size=n),
    "empty": lambda rng, n: np.full(n, np.nan),
    "constant": lambda rng, n: np.full(n, 0.1),
    "ramp": lambda rng, n: np.linspace(0, 9, n),
    "switch": lambda rng, n: rng.integers(2, size=n),
    "words": lambda rng, n: rng.choice(["x", "y", "z", None], n),
}


@settings(max_examples=200)
@given(
    rows=st.sampled_from([1, 2, 5, 7, 15, 40, 150]),
    kinds=st.lists(st.sampled_from([*COLUMNS, "normal", "skewed"]), min_size=1, max_size=8),
    last=st.sampled_from(["last", "condition", "FSC-A", "DNA1"]),
    transform=st.sampled_from(["auto", "none", "log", "asinh", "logicle", "rank"]),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_table_gives_a_usable_correlation_or_a_plain_error(rows, kinds, last, transform):
    rng = np.random.default_rng(rows)
    names = [*(f"m{number}" for number in range(len(kinds) - 1)), last]
    study = open_study(
        pd.DataFrame({n: COLUMNS[k](rng, rows) for n, k in zip(names, kinds, strict=True)})
    )
    found = inspect_study(study, Recipe(transform=transform))
    found.model_dump_json()
    try:
        result = prepare(study, Recipe(transform=transform))
    except EdgewiseError:
        assert not found.ready
        return
    assert list(result.markers) == found.markers
    assert result.degrees_of_freedom > 0
    smallest = np.linalg.eigvalsh(result.correlation())[0]
    assert smallest > (1e-9 if result.degrees_of_freedom >= len(result.markers) + 5 else -1e-9)


def test_no_stage_changes_the_plan_that_it_is_given():
    def state(plan):
        return list(plan.panel), [(g.name, g.count) for g in plan.groups], plan.subset.values.shape

    frame = cells().assign(copy=lambda own: 2 * own.a, donor=["x", "y"] * 100)
    frame.loc[:99, "d"] = frame.loc[105, "c"] = np.nan
    plan, _ = gather(survey(open_study(frame), Recipe(ranges={"b": {"low": -2}})))
    for stage in STAGES:
        given, before = plan, state(plan)
        plan, checks = gather(stage(given))
        assert state(given) == before
        assert gather(stage(given))[1] == checks
    assert [column.name for column in plan.panel.markers] == ["a", "b", "c"]
