"""Populations are found at real gaps only, can be edited, and make no links."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score

import edgewise
from benchmarks.populations import FIVE, planted_mixture, real_cells, sure_pairs
from edgewise.cli import main
from edgewise.simulation.distortions import DISTORTIONS
from edgewise.simulation.graphs import simulate_network
from edgewise.stats.clustering.groups import find_groups
from edgewise.study.detect.lineages import class_by_name, suggest_lineage
from edgewise.study.recipe import Recipe, from_format_1
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare

TYPES, STATES = ["CD3", "CD4", "CD8", "CD19"], ["pErk", "pS6", "pAkt"]
LEVELS = {
    "CD4 T cells": [7, 7, 0, 0, 0, 0, 0],
    "CD8 T cells": [7, 0, 7, 0, 1, 0, 2],
    "B cells": [0, 0, 0, 7, 2, 0, 3],
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def blood(cells=3000, shares=(0.5, 0.3, 0.2), seed=0):
    """Only pErk and pS6 are linked within types."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(list(LEVELS), cells, p=shares)
    values = rng.normal(size=(cells, 7))
    values[:, 5] += 0.5 * values[:, 4]
    return pd.DataFrame(values + [LEVELS[kind] for kind in kinds], columns=TYPES + STATES), kinds


def prepared(frame, **recipe):
    return prepare(open_study(frame), Recipe(**recipe))


def test_types_are_named_and_make_no_links():
    frame, kinds = blood()
    found = edgewise.populations(frame.set_axis(frame.index + 10))
    assert found.labels.index[0] == 10
    assert (found.labels == kinds).mean() > 0.995
    assert list(found.table["markers"]) == ["CD3+ CD4+", "CD3+ CD8+", "CD19+"]
    assert found.medians.loc["B cells", "CD19"] == pytest.approx(7, abs=0.2)
    assert sure_pairs(edgewise.fit(frame)) == {frozenset({"pErk", "pS6"})}
    assert len(sure_pairs(edgewise.fit(frame, populations="none"))) > 1


def test_assignment_is_quadratic_discriminant_analysis(rng):
    values = np.concatenate([rng.normal(0, 1, (3000, 2)), rng.normal([7, 0], 1.5, (2000, 2))])
    sample = np.zeros(len(values), int)
    labels = find_groups(values, sample, 1).labels(values, sample)
    peer = QuadraticDiscriminantAnalysis().fit(values, np.arange(5000) >= 3000).predict(values)
    assert (labels == peer).mean() > 0.995


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_one_population_stays_whole(distortion, rng):
    values = DISTORTIONS[distortion](simulate_network("random", 7, rng).draw(5000, rng), rng)
    result = prepared(pd.DataFrame(values, columns=TYPES + STATES))
    assert [sample.population for sample in result.samples] == [None]
    assert (result.markers, result.cells.subgroup) == (tuple(TYPES + STATES), None)


@pytest.mark.parametrize(("markers", "cells"), [(6, 30_000), (8, 500), (30, 5_000)])
def test_zeros_that_cut_through_bright_markers_make_no_population(markers, cells, rng):
    bright = 50 * np.exp(simulate_network("random", markers, rng).draw(cells, rng))
    frame = pd.DataFrame(DISTORTIONS["floor"](bright, rng)).add_prefix("m")
    assert edgewise.populations(frame).table["groups"].sum() == 1


@pytest.mark.parametrize("markers", [16, 30, 50])
@pytest.mark.parametrize("distortion", ["clean", "floor"])
def test_a_round_cloud_of_many_cells_is_not_cut_into_slices(markers, distortion, rng):
    values = DISTORTIONS[distortion](rng.normal(size=(30_000, markers)), rng)
    assert edgewise.populations(pd.DataFrame(values).add_prefix("m")).table["groups"].sum() == 1


@pytest.mark.parametrize(
    ("shares", "shift"),
    [((1, 0, 0), 2.5), ((1, 0, 0), 10), ((0.5, 0.3, 0.2), 1), ((0.5, 0.3, 0.2), 2.5)],
)
def test_a_shift_between_samples_makes_no_population(shares, shift, rng):
    parts = [blood(1200, shares, seed) for seed in range(4)]
    frames = [
        (frame + rng.normal(0, shift, 7)).assign(sample=f"s{at}")
        for at, (frame, _) in enumerate(parts)
    ]
    labels = edgewise.populations(pd.concat(frames, ignore_index=True)).labels
    kinds = np.concatenate([kinds for _, kinds in parts])
    known = (labels != "Unassigned").to_numpy()
    assert adjusted_rand_score(kinds[known], labels[known]) > 0.97
    assert known.mean() > 0.99


def test_rows_sorted_by_type_are_not_taken_for_samples():
    frame, kinds = blood()
    order = np.argsort(kinds)
    labels = edgewise.populations(frame.iloc[order].reset_index(drop=True)).labels
    assert (labels == kinds[order]).mean() > 0.99


def test_rare_types_and_doublets_are_counted_and_make_no_links():
    frame, _ = blood(8000, (0.6, 0.39, 0.01))
    frame.iloc[:8, :4] = 7
    network = edgewise.fit(frame, markers=TYPES + STATES)
    assert sure_pairs(network) == {frozenset({"pErk", "pS6"})}
    counts = {each.name: each.count for each in network.prepared.populations}
    assert counts["B cells"] == pytest.approx(80, abs=20)
    assert f"left out {8000 - network.prepared.count} events" in " ".join(network.prepared.steps)
    assert network.prepared.count <= 7992


def test_the_users_labels_stay_and_a_mixture_inside_one_is_centred_apart():
    frame, kinds = blood()
    frame["population"] = np.where(kinds == "B cells", "B", "T")
    table = edgewise.populations(frame).table.set_index("population")
    assert table["groups"].to_dict() == {"T": 2, "B": 1}
    network = edgewise.fit(frame, markers=TYPES + STATES)
    assert sure_pairs(network) == {frozenset({"pErk", "pS6"})}
    assert {sample.population for sample in network.prepared.samples} == {"B", "T"}


@pytest.mark.parametrize(
    ("recipe", "markers", "covariates"),
    [
        ({}, STATES, TYPES),
        ({"markers": STATES}, STATES, TYPES),
        ({"columns": {"CD4": {"role": "marker"}}}, ["CD4", *STATES], ["CD3", "CD8", "CD19"]),
        ({"type_markers": ["CD4", "CD8"]}, ["CD3", "CD19", *STATES], ["CD4", "CD8"]),
        ({"ignore": STATES}, TYPES, []),
    ],
)
def test_type_markers_give_way_unless_ticked(recipe, markers, covariates):
    result = prepared(blood()[0], **recipe)
    assert (list(result.markers), list(result.covariates)) == (markers, covariates)
    assert len(result.populations) == 3


def test_a_sheet_overrules_the_names():
    sheet = pd.DataFrame({"fcs_colname": TYPES + STATES, "antigen": TYPES + STATES})
    sheet["marker_class"] = ["state"] + ["type"] * 3 + ["state"] * 3
    assert edgewise.inspect(blood()[0], panel=sheet).markers == ["CD3", *STATES]


def test_names_give_classes():
    assert {class_by_name(name) for name in ["pp38", "p-ERK1/2", "Ki-67", "IFNγ"]} == {"state"}
    assert {class_by_name(name) for name in ["HLA-DR", "CD45RA", "NK1.1", "IgM"]} == {"type"}
    assert {class_by_name(name) for name in ["PD-1", "FITC-A", "PE-A"]} == {None}


def test_cd15_beside_cd14_marks_no_neutrophil():
    assert suggest_lineage({"CD15": 1, "CD14": 1, "CD3": -1}) == "Monocytes"
    assert suggest_lineage({"CD15": 1, "CD14": -1, "CD3": -1}) == "Neutrophils"


def test_a_dim_marker_does_not_outvote_bright_ones():
    assert suggest_lineage({"CD20": 1, "CD16": 1, "CD56": 1, "HLA-DR": -1}) == "NK cells"
    monocyte = {"CD20": -1, "CD3": -1, "CD56": 0, "HLA-DR": 1}
    assert suggest_lineage(monocyte, hint="NK cells") == "Monocytes"


def test_compensated_blood_is_named_as_its_scatter_and_markers_say(shared):
    found = edgewise.populations(sorted((shared / "controls" / "fortessa_12colour").glob("*.fcs")))
    brightest = found.medians.idxmax()
    assert brightest[["CD20", "CD56", "CD45RO"]].tolist() == ["B cells", "NK cells", "Monocytes"]
    assert found.table.markers.str.contains("CD20+", regex=False).sum() == 1


def test_edits_survive_a_saved_recipe_and_reach_the_methods():
    frame, _ = blood()
    edits = {name: {"name": "T cells"} for name in ("CD4 T cells", "CD8 T cells")}
    edits["B cells"] = {"split": True}
    *_, half, other = edgewise.populations(frame, population_edits=edits).table["population"]
    first = prepared(frame, population_edits=edits | {other: {"leave_out": True}})
    assert [sample.population for sample in first.samples] == ["T cells", half]
    shown = edgewise.inspect(frame, population_edits=first.recipe.population_edits)
    assert shown.kept == pytest.approx(first.count, rel=0.01)
    assert (
        "The analyst split B cells further; merged CD4 T cells and CD8 T cells as T cells; "
        f"left out {other}." in first.steps
    )
    again = prepare(open_study(frame), Recipe.model_validate_json(first.recipe.model_dump_json()))
    np.testing.assert_array_equal(again.scatter(), first.scatter())
    with pytest.raises(edgewise.InputError, match="these cells have CD4 T cells"):
        prepared(frame, population_edits={"NK cells": {"leave_out": True}})


def test_where_picks_a_found_population():
    result = prepared(blood()[0], where={"population": "b cells"})
    assert [sample.population for sample in result.samples] == ["B cells"]


@pytest.mark.parametrize("recipe", [{"robust": False}, {"populations": "none"}, from_format_1({})])
def test_plain_and_old_recipes_take_the_cells_as_one_type(recipe):
    result = prepared(blood()[0], **recipe)
    assert (len(result.samples), len(result.markers), result.count) == (1, 7, 3000)


def test_the_inspection_and_the_command_line_give_the_same_table(tmp_path, capsys):
    frame, _ = blood()
    frame.assign(sample=np.arange(3000) % 2).to_csv(tmp_path / "cells.csv", index=False)
    assert main(["populations", str(tmp_path / "cells.csv")]) == 0
    printed = [line.split(",") for line in capsys.readouterr().out.splitlines()[1:]]
    found = edgewise.inspect(tmp_path / "cells.csv").populations
    assert [(row[0], int(row[4])) for row in printed] == [(r.name, r.cells) for r in found.rows]
    assert np.sum([row.shares for row in found.rows], axis=0) == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize("name", ["bodenmiller2012_pbmc", "spectre_mouse_cns"])
def test_real_lineages_and_links_planted_in_them(shared, name):
    cells, lineage = real_cells(name)
    labels, known = edgewise.populations(cells).labels, lineage.notna()
    assert adjusted_rand_score(lineage[known], labels[known]) > 0.85
    cells, pairs = planted_mixture(name, seed=0, cells=10_000)
    assert sure_pairs(edgewise.fit(cells)) == pairs


@pytest.mark.parametrize("seed", [0, 1])
def test_the_bodenmiller_files_give_five_lineages_in_any_order(shared, seed):
    files = sorted((shared / "studies" / "bodenmiller_bcrxl").glob("*.fcs"))
    found = edgewise.inspect(list(np.random.default_rng(seed).permutation(files))).populations
    assert set(FIVE) <= {row.name for row in found.rows}
