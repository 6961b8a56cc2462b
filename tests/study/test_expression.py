import numpy as np
import pandas as pd
import pytest

from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import Limits
from edgewise.study.inspection import inspect_study
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare
from tests.study.making import cells, check, inspected, prepared


def arrays(genes=300, count=24):
    """(arrays, genes) logarithms; later genes vary more. Arrays are pairs of replicates."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, genes) + rng.normal(size=(count, genes)) * np.linspace(0.1, 1, genes)
    return pd.DataFrame(
        values,
        index=[f"{chr(97 + number // 2)}_{number % 2 + 1}" for number in range(count)],
        columns=[f"b{number:04}" for number in range(genes)],
    )


def symbols(count):
    letters = np.random.default_rng(0).choice(list("ABCDEFGHIKLMNPRST"), (count, 4))
    return [f"{''.join(row)}{number % 9 + 1}" for number, row in enumerate(letters)]


@pytest.mark.parametrize("named", [False, True])
def test_either_way_round_gives_the_same_matrix(named):
    frame = arrays().set_axis(symbols(300), axis=1) if named else arrays()
    for table, layout in [(frame, "genes-in-columns"), (frame.T, "genes-in-rows")]:
        result = prepared(table)
        assert (result.kind, result.recipe.layout) == ("expression", layout)
        assert result.markers == tuple(frame.columns)
        np.testing.assert_allclose(result.cells.centred, frame - frame.mean(), atol=1e-12)
        assert result.samples[0].scatter.size == 0


def test_the_layout_can_be_switched():
    switch = check(inspected(arrays().T), "layout").remedies[0].recipe
    assert inspected(arrays().T, **dict(switch)).markers == list(arrays().index)


@pytest.mark.parametrize(
    "frame",
    [
        cells(20, [f"m{number}" for number in range(60)]),
        cells(50, [f"CD{number}" for number in range(150)]),
        cells(500).assign(cell_id=symbols(500)),
        cells(500).assign(name=symbols(500)),
        cells(500).assign(genotype=["wt", "ko"] * 250),
    ],
)
def test_tables_of_cells_are_not_expression_matrices(frame):
    assert inspected(frame).layout == "cells"


def test_no_cytometry_rule_touches_gene_names():
    odd = ["Time", "FSC", "DNA2", "BC1", "APC", "run", "dead", "HLA-A", "HLA-H", "Cd110"]
    frame = arrays().set_axis([*odd, *symbols(290)], axis=1)
    assert prepared(frame).markers[:10] == prepared(frame.T).markers[:10] == tuple(odd)


def test_names_reference_and_regulators_meet():
    attachments = {
        "names": pd.DataFrame({"gene_id": ["b0001", "b0002"], "gene_name": ["thrL", "crp"]}),
        "reference": pd.DataFrame({"regulator": ["CRP", "crp"], "target": ["b0001", "b0007"]}),
        "regulators": pd.DataFrame({"regulator": ["b0002", "b0009"]}),
    }
    study = open_study(arrays().T, attachments=attachments)
    result = prepare(study, Recipe(reference_only=True))
    assert result.markers == ("thrL", "crp", "b0007")
    assert result.channels == ("b0001", "b0002", "b0007")
    assert (study.reference.aliases, study.regulators) == ({"b0001": "thrL"}, ["crp", "b0009"])
    with pytest.raises(InputError, match="No reference network"):
        prepared(arrays(), reference_only=True)


def test_the_most_variable_genes_after_averaging_replicates_by_name():
    frame = arrays()
    means = frame.groupby(frame.index.str[0]).mean()
    result = prepared(frame.T, average_replicates=True, most_variable=40)
    assert set(result.markers) == set(means.var().nlargest(40).index)
    np.testing.assert_allclose(result.cells.values, means[list(result.markers)])


def test_a_sample_sheet_gives_replicates_batches_and_filters():
    frame = arrays().set_axis([f"GSM{number}" for number in range(24)])
    conditions = [f"c{number // 3}" for number in range(24)]
    sheet = pd.DataFrame(
        {"sample": frame.index, "condition": conditions, "batch": ["x"] * 12 + ["y"] * 12}
    )
    means = frame.groupby(conditions).mean()
    result = prepared(frame.T, {"samples": sheet}, average_replicates=True)
    np.testing.assert_allclose(result.cells.centred[:4], means[:4] - means[:4].mean(), atol=1e-12)
    assert result.degrees_of_freedom == 6
    assert prepared(frame.T, {"samples": sheet}, where={"Batch": "Y"}).count == 12


def test_sequencing_depth_links_no_genes():
    rng = np.random.default_rng(0)
    counts = rng.poisson(
        np.exp(rng.normal(0, 0.7, (80, 1)) + rng.normal(6, 1, 300) + rng.normal(0, 0.3, (80, 300)))
    )
    table = (
        pd.DataFrame(counts.T)
        .add_prefix("lib")
        .assign(Geneid=symbols(300), Length=rng.integers(300, 9000, 300))
    )
    result = prepared(table[["Geneid", "Length", *table.columns[:80]]])
    assert result.count == 80
    assert abs(np.median(result.correlation())) < 0.02


def test_unusable_genes_are_left_out_and_small_gaps_filled():
    frame = arrays()
    frame["b0000"], frame["b0002"] = 0.1, frame["b0001"]
    frame.iloc[:12, 3] = frame.iloc[0, 4] = np.nan
    result = prepared(frame.T)
    assert result.markers[:2] == ("b0001", "b0004")
    assert result.cells.centred[0, 1] == pytest.approx(0, abs=1e-12)
    assert np.isfinite(result.correlation()).all()


def test_too_many_genes_are_refused_with_a_remedy():
    study = open_study(arrays().T, limits=Limits(genes=100))
    with pytest.raises(LimitError, match="300 genes"):
        prepare(study, Recipe())
    remedy = check(inspect_study(study, Recipe()), "limit").remedies[0].recipe
    assert len(prepare(study, remedy).markers) == 100
