import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

import edgewise
from benchmarks.instrument import acquire
from edgewise.cli import main
from edgewise.study.overview import DensityQuestion
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plots import density, histogram
from edgewise.study.recipe import Recipe, from_format_1
from edgewise.study.study import open_study
from tests.reading.fcs_writer import write_fcs
from tests.study import making
from tests.study.making import check, strongest

inspected = partial(making.inspected, populations="none")
prepared = partial(making.prepared, populations="none")

TRIANGLE = {"x": "CD3-A", "y": "CD4-A", "vertices": [[0, 0], [3000, 0], [0, 3000]]}


def population(count, seed=0, spread=0.15, **medians):
    """Independent lognormal channels about these medians."""
    rng = np.random.default_rng(seed)
    medians = {"FSC": 6e4, "SSC": 2e4, "CD3": 1e3, "CD4": 1e3, "pS6": 1e3} | medians
    frame = pd.DataFrame(
        {
            f"{name}-A": median * rng.lognormal(0, spread if name.endswith("SC") else 0.5, count)
            for name, median in medians.items()
        }
    )
    return frame.assign(**{"FSC-H": frame["FSC-A"] * rng.lognormal(0, 0.02, count)})


def written(path, *parts, shuffle=True):
    frame = pd.concat(parts)
    frame = frame.sample(frac=1, random_state=0) if shuffle else frame
    write_fcs(path, frame.to_numpy(), list(frame))
    return path


def lost(inspection):
    return {
        gate.name: sum(share.reaching - share.kept for share in gate.samples)
        for gate in inspection.cleaning
    }


@pytest.mark.parametrize(
    ("instrument", "fault", "gate", "share"),
    [
        *((each, "dead cells", "dead", 0.2) for each in ("flow", "mass")),
        *((each, "doublets", "doublets", 0.12) for each in ("flow", "mass")),
        *((each, "debris", "debris", 0.12) for each in ("flow", "mass")),
        *((each, "unsteady", "unsteady", 0.16) for each in ("flow", "mass")),
        ("flow", "saturation", "saturated", 0.04),
        ("mass", "beads", "beads", 0.05),
    ],
)
def test_each_fault_is_set_aside_by_its_own_gate(tmp_path, instrument, fault, gate, share):
    acquire(instrument, (fault, "cell types"), tmp_path, seed=3, count=3000)
    found = inspected(tmp_path)
    assert lost(found)[gate] / 6000 == pytest.approx(share, abs=0.025)
    assert found.kept / 6000 == pytest.approx(1 - share, abs=0.025)


@pytest.mark.parametrize("instrument", ["flow", "mass"])
def test_clean_mixed_cells_are_kept(tmp_path, instrument):
    acquire(instrument, ("size", "cell types"), tmp_path, seed=4, count=3000)
    assert inspected(tmp_path).kept > 0.98 * 6000


def test_cleaning_removes_false_links_and_can_be_undone(tmp_path):
    dead = population(1000, 1, Zombie=2e4)
    dead[["CD3-A", "CD4-A", "pS6-A"]] *= np.random.default_rng(2).lognormal(1, 0.5, (1000, 1))
    path = written(tmp_path / "tube.fcs", population(3000, Zombie=200), dead)
    cleaned = prepared(path)
    assert cleaned.count == 3000
    assert strongest(cleaned) < 0.06
    assert "dead cells (25.0%, found automatically on FSC-A and Zombie-A)" in cleaned.steps[0]
    undone = prepared(path, **dict(check(inspected(path), "cleaned").remedies[0].recipe))
    assert undone.count == 4000
    assert strongest(undone) > 0.2
    for recipe in ({"robust": False}, {"keep_events": "dead"}, from_format_1({})):
        assert inspected(path, **recipe).kept == 4000
    assert inspected(path, robust=False, clean=True).kept == 3000


def wider(frame, times):
    return frame.assign(**{"FSC-H": frame["FSC-H"] / times})


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param(
            [population(1000, spread=0.3, FSC=2.5e4, CD3=2e4), population(2000, 1, FSC=1e5)],
            id="small lymphocytes with a marker",
        ),
        pytest.param(
            [population(1000, FSC=3e4), population(2000, 1, FSC=1e5)],
            id="small lymphocytes in a narrow peak",
        ),
        pytest.param(
            [population(2000), population(1000, 1, spread=0.3, FSC=2e4, SSC=9e4)],
            id="fixed granulocytes",
        ),
        pytest.param(
            [population(1500), wider(population(1500, 1, FSC=8e4, SSC=9e4), 1.28)],
            id="wide granulocytes",
        ),
        pytest.param(
            [population(2000, Zombie=200), population(1000, 1, FSC=9e4, SSC=8e4, Zombie=3e3)],
            id="autofluorescent monocytes",
        ),
        pytest.param(
            [population(2850), population(150, 1, CD4=5e5).clip(upper=262_143)],
            id="a rare type that is off the scale",
        ),
        pytest.param(
            [population(300, DAPI=100), population(2700, 1, DAPI=3e4)], id="nuclei stained by DAPI"
        ),
    ],
)
def test_no_cell_type_is_gated_away(tmp_path, parts):
    path = written(tmp_path / "tube.fcs", *parts)
    assert sum(lost(inspected(path, markers=["CD4", "pS6"])).values()) < 0.02 * 3000


def test_cells_about_to_divide_are_no_doublets(tmp_path):
    rng = np.random.default_rng(0)
    dna = np.repeat([400, 800, 800], [2000, 600, 400]) * rng.lognormal(0, 0.1, 3000)
    length = np.repeat([18, 19, 32], [2000, 600, 400]) + rng.normal(0, 2, 3000)
    values = np.column_stack([dna, length, rng.lognormal(4, 0.7, (3000, 2))])
    order = rng.permutation(3000)
    channels, markers = ["Ir191Di", "Event_length", "Nd142Di", "Er170Di"], ["", "", "CD19", "CD3"]
    write_fcs(tmp_path / "tube.fcs", values[order], channels, markers=markers)
    (group,) = plan_cells(open_study(tmp_path), Recipe())[0].groups
    kept = np.bincount(np.digitize(order[group.rows], [2000, 2600]), minlength=3)
    assert kept / [2000, 600, 400] == pytest.approx([1, 1, 0], abs=0.04)


def test_a_polygon_keeps_its_cells_whatever_the_channels_are_called(tmp_path):
    frame = population(1000)
    study = open_study(written(tmp_path / "tube.fcs", frame))
    inside = int((frame["CD3-A"] + frame["CD4-A"] < 3000).sum())
    gate = TRIANGLE | {"x": "CD3", "y": "CD4"}
    swapped = {"CD3": {"name": "T"}, "pS6": {"name": "CD3"}}
    recipe = Recipe(polygons=[gate], columns=swapped)
    assert plan_cells(study, recipe)[0].groups[0].count == inside
    assert sum(histogram(study, recipe, "pS6").counts) == inside
    assert np.sum(density(study, recipe, DensityQuestion()).counts) == inside
    assert np.sum(density(study, recipe, DensityQuestion(gate="Gate")).counts) == 1000
    outside = prepared(tmp_path, polygons=[gate | {"keep": "outside"}])
    assert outside.count == 1000 - inside
    assert f"A gate drawn on CD3 and CD4 set aside {inside / 1000:.1%}" in outside.steps[0]


@pytest.mark.parametrize("fault", [{"x": "CD99"}, {"sample": "nobody"}])
def test_a_gate_that_cannot_be_applied_stops_the_fit(tmp_path, fault):
    path = written(tmp_path / "tube.fcs", population(300))
    with pytest.raises(edgewise.InputError, match=next(iter(fault.values()))):
        edgewise.fit(path, polygons=[TRIANGLE | fault])


def test_a_moved_gate_replaces_the_automatic_one_in_its_sample(tmp_path, capsys):
    acquire("flow", ("dead cells",), tmp_path, seed=0, count=1000)
    asked = DensityQuestion(gate="dead", sample="tube_1")
    found = density(open_study(tmp_path), Recipe(), asked).polygon.model_dump()
    moved = found | {"sample": "tube_1", "vertices": [[0, 1e7], [1, 1e7], [1, 1e8]]}
    first, second = (row.kept for row in inspected(tmp_path, polygons=[moved]).samples)
    assert (first, second) == (1000, pytest.approx(800, abs=40))
    (tmp_path / "recipe.json").write_text(json.dumps({"polygons": [moved]}))
    files = map(str, tmp_path.glob("*.fcs"))
    main(["inspect", *files, "--recipe", str(tmp_path / "recipe.json")])
    assert "tube_1  100.0%" in capsys.readouterr().out


def test_a_histogram_shows_the_chosen_one_of_the_populations_found():
    frame = pd.concat([population(700, CD3=1e5), population(300, 1)], ignore_index=True)
    frame = frame.sample(frac=1, random_state=0)
    recipe = Recipe(where={"population": edgewise.populations(frame).labels.mode()[0]})
    assert sum(histogram(open_study(frame), recipe, "pS6").counts) == pytest.approx(700, abs=5)


def test_a_histogram_shows_the_chosen_population():
    frame = population(1000).assign(population=np.repeat(["B", "T"], [300, 700]))
    recipe = Recipe(where={"population": "B"})
    assert sum(histogram(open_study(frame), recipe, "pS6").counts) == 300


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"parent": (0, 3000), "child": (500, 800)}, {"parent": 3000}),
        ({"all": (0, 3000), "a": (0, 1000), "b": (1000, 3000)}, {"a": 1000, "b": 2000}),
        ({"left": (0, 2000), "right": (1500, 3000)}, {"left": 2000, "right": 1000}),
    ],
)
def test_cells_in_two_files_count_once(tmp_path, files, kept):
    frame = population(3000)
    for name, rows in files.items():
        written(tmp_path / f"{name}.fcs", frame[slice(*rows)], shuffle=False)
    assert {row.name: row.kept for row in inspected(tmp_path).samples} == kept
    assert inspected(tmp_path, keep_copies=True).kept == sum(b - a for a, b in files.values())


def test_coarse_values_that_agree_by_chance_are_other_cells(tmp_path):
    for seed, count in enumerate((3000, 300)):
        counts = np.random.default_rng(seed).poisson(30, (count, 3))
        write_fcs(tmp_path / f"tube{seed}.fcs", counts, ["CD3", "CD4", "CD8"])
    assert inspected(tmp_path).kept == 3300


@pytest.mark.parametrize("timed", [False, True])
def test_a_concatenated_file_is_split(tmp_path, timed):
    parts = [population(700, n, CD3=1e3 * 3**n, CD4=1e3 * 3**n) for n in (0, 2, 1)]
    parts = [part.assign(Time=np.arange(700.0)) if timed else part for part in parts]
    result = prepared(written(tmp_path / "all.fcs", *parts, shuffle=False))
    assert [sample.count for sample in result.samples] == pytest.approx([700] * 3, abs=5)
    assert strongest(result) < 0.08
    assert len(inspected(tmp_path, **from_format_1({})).samples) == 1


def test_a_blocked_nozzle_is_not_another_sample(tmp_path):
    acquire("flow", ("unsteady",), tmp_path, seed=0, count=5000)
    found = inspected(tmp_path / "tube_1.fcs")
    assert (len(found.samples), list(lost(found))) == (1, ["unsteady"])


def test_real_lymphocytes_and_monocytes_stay_and_debris_goes(shared):
    study = open_study(shared / "controls" / "fortessa_12colour" / "PBMC_full_panel.fcs")
    plan, _ = plan_cells(study, Recipe())
    (group,) = plan.groups
    places = [plan.panel[key].positions[group.table] for key in ("FSC-A", "SSC-A")]
    forward, side = group.table.numbers(places).T / 1000
    kept = np.isin(np.arange(group.table.rows), group.rows)
    assert kept[(abs(forward - 100) < 25) & (side < 60)].mean() > 0.98
    assert kept[(abs(forward - 145) < 25) & (abs(side - 110) < 25)].mean() > 0.95
    assert not kept[(forward < 40) & (side < 60)].any()


@pytest.mark.parametrize("name", ["fcs/bd_lsr2.fcs", "studies/gating_flowjo/68983.fcs"])
def test_real_gated_files_lose_few_cells(shared, name):
    found = inspected(shared / name)
    assert found.kept > 0.98 * found.files[0].rows
