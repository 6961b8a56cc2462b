"""Files as other laboratories name, number and sort them."""

import numpy as np
import pandas as pd
import pytest

from edgewise.study.detect.file_names import guess_labels
from tests.reading.fcs_writer import write_fcs
from tests.study.making import cells, check, inspected, prepared, roles, saved, strongest
from tests.study.test_values import DYES, SPILL, dyes


@pytest.mark.parametrize(
    ("headers", "markers"),
    [
        ("FSC-A CD3-A CD4-A Ki67-A pERK-A FITC-A", "CD3 CD4 Ki67-A pERK-A"),
        ("FSC.A CD3.FITC.A CD4.PE.Cy7.A Ki67.APC.A", "CD3 CD4 Ki67"),
        ("FSC.A Comp.FITC.A....CD3 Comp.PE.A....pS6 Comp.APC.A", "CD3 pS6"),
        ("AF BC EV LD Na NO PI", "AF BC EV LD Na NO PI"),
        ("FSC-A CD3 CD4 AF-A LD PI-A Aqua-A", "CD3 CD4"),
        ("Sortilin SORT1 Clusterin SortBits", "Sortilin SORT1 Clusterin"),
    ],
)
def test_markers_that_resemble_technical_channels_and_the_reverse(headers, markers):
    assert inspected(np.exp(5 + cells(markers=headers.split()))).markers == markers.split()


@pytest.mark.parametrize(
    "table",
    [
        (3 * cells(500) + 20).round().sort_values("a"),
        (1e5 * cells(40) + 1e6).round().sort_values("a"),
        pd.DataFrame(np.random.default_rng(0).poisson(2, (500, 4)), columns=[*"abcd"]).sort_values(
            "a"
        ),
        cells(300).rank(),
        cells(500).assign(key=lambda f: f["a"] + f["c"]).sort_values("key").drop(columns="key"),
    ],
)
def test_the_order_of_rows_changes_nothing(table):
    result, shuffled = prepared(table), prepared(table.sample(frac=1, random_state=0))
    assert (result.markers, len(result.samples)) == (tuple("abcd"), 1)
    np.testing.assert_allclose(result.correlation(), shuffled.correlation(), atol=0.01)


def test_stacked_samples_that_are_each_sorted_are_still_told_apart():
    parts = [(cells(300, seed=shift) + shift).sort_values("a") for shift in (0, 3, 1)]
    assert [sample.count for sample in prepared(pd.concat(parts)).samples] == [300] * 3


def test_a_stacked_dose_series_is_not_pooled():
    frame = cells(3000, "zabcde").drop(columns="z") + np.repeat(np.arange(10), 300)[:, None] * 0.3
    assert strongest(prepared(frame)) < 0.1


def test_sorting_by_a_marker_that_is_not_chosen_cuts_nothing():
    assert len(prepared(cells(900).sort_values("a"), markers=[*"bcd"]).samples) == 1


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("time", [0, 5, 15, 30]),
        ("id", [*"pqrs"]),
        ("barcode", ["A1", "A2", "B1", "B2"]),
        ("FileNum", [1, 2, 3, 4]),
        ("code", [1, 2, 3, 4]),
    ],
)
def test_shuffled_groups_are_not_pooled_whatever_their_column_is_called(name, labels):
    frame = cells(1000, "zabc").drop(columns="z") + np.tile([0, 3, 6, 1], 250)[:, None]
    result = prepared(frame.assign(**{name: labels * 250}))
    assert (result.markers, len(result.samples)) == (tuple("abc"), 4)
    assert strongest(result) < 0.1


def test_shuffled_identifiers_are_no_markers():
    numbers = np.random.default_rng(0).permutation(5000)[:200]
    assert roles(inspected(cells().assign(cell_idx=numbers)))["cell_idx"] == "ignore"


def test_a_cytoflex_is_no_mass_cytometer(tmp_path):
    write_fcs(tmp_path / "a.fcs", dyes("two populations"), DYES, instrument="CytoFLEX S")
    cofactors = [column.cofactor for column in inspected(tmp_path / "a.fcs").panel]
    assert cofactors == pytest.approx([80] * 4, rel=0.1)


@pytest.mark.parametrize("compensated", [False, True])
@pytest.mark.parametrize(
    "values", [dyes("narrow"), 40 * dyes("bright") ** 0.5, (dyes("narrow") - 1000) / 150]
)
def test_dyes_without_bright_and_dim_cells_are_compensated_once(tmp_path, values, compensated):
    stored = values if compensated else values @ SPILL
    write_fcs(tmp_path / "a.fcs", stored, DYES, spillover=(DYES, SPILL))
    assert strongest(prepared(tmp_path / "a.fcs")) < 0.05


def test_the_node_is_the_copy_that_the_matrix_compensates(tmp_path):
    areas = dyes("bright") @ SPILL
    heights, names = [dye.replace("-A", "-H") for dye in DYES], ["CD3", "CD4", "CD8", "pS6"]
    write_fcs(
        tmp_path / "a.fcs",
        np.hstack([0.8 * areas, areas]),
        heights + DYES,
        markers=names + [""] * 4,
        spillover=(DYES, SPILL),
    )
    result = prepared(tmp_path / "a.fcs")
    assert (list(result.markers), list(result.channels)) == (names, DYES)
    assert strongest(result) < 0.05


def test_a_file_is_summarised_alike_alone_and_among_others(tmp_path):
    files = saved(
        tmp_path,
        one=cells().assign(flag=0, e=np.arange(200) % 7),
        two=cells(300, "ABCx", seed=1).assign(flag=1, e="text"),
        genes=cells(20, [f"b{number:04}" for number in range(400)]),
    )
    files.append(write_fcs(tmp_path / "x.fcs", dyes("bright", 99), DYES, markers=[*"abcd"]))
    files.append(write_fcs(tmp_path / "y.fcs", dyes("bright", 98), DYES))
    assert inspected(files).files == [inspected(file).files[0] for file in files]


def test_a_table_with_its_columns_shuffled_apart_is_no_copy(tmp_path):
    frame = cells()
    null = pd.DataFrame(np.random.default_rng(0).permuted(frame, axis=0), columns=frame.columns)
    assert prepared(saved(tmp_path, real=frame, null=null)).count == 400


def test_files_named_like_controls_can_be_kept(tmp_path):
    files = saved(tmp_path, FMO_3=cells(seed=1), other=cells(seed=2))
    remedy = check(inspected(files), "control-file").remedies[0].recipe
    assert (prepared(files).count, prepared(files, **dict(remedy)).count) == (200, 400)


def test_mean_intensities_of_many_cells_are_cells():
    assert inspected(cells(2000, ["CD3_MFI", "CD4_MFI", "CD8_MFI"])).ready


def test_arrays_numbered_past_99_are_no_replicates():
    frame = cells(120, [f"b{number:04}" for number in range(300)])
    assert inspected(frame).matrix.replicate_groups is None


@pytest.mark.parametrize(
    ("files", "conditions", "donors"),
    [
        ("A_ctrl A_stim B_ctrl B_stim", "ctrl stim ctrl stim", "A A B B"),
        ("P101_pre P101_post P205_pre P205_post", "pre post pre post", "P101 P101 P205 P205"),
        ("HC01_US HC01_IL6 SLE02_US SLE02_IL6", "US IL6 US IL6", "HC01 HC01 SLE02 SLE02"),
        ("S1_A S1_B S2_A S2_B", "A B A B", "S1 S1 S2 S2"),
        ("donor1.ctrl Donor1Stim donor2.ctrl", "ctrl Stim ctrl", "donor1 donor1 donor2"),
        ("D0_ctrl D7_ctrl D0_LPS D7_LPS", "D0_ctrl D7_ctrl D0_LPS D7_LPS", "- - - -"),
        ("ctrl_d0 ctrl_d1 LPS_d0 LPS_d1", "ctrl_d0 ctrl_d1 LPS_d0 LPS_d1", "- - - -"),
        ("WT_LPS KO_LPS WT_PBS KO_PBS", "WT_LPS KO_LPS WT_PBS KO_PBS", "- - - -"),
        ("wt_1 wt_2 ko_1 ko_2", "wt wt ko ko", "- - - -"),
        ("dose_0 dose_0.5 dose_10", "dose_0 dose_0.5 dose_10", "- - -"),
    ],
)
def test_file_names(files, conditions, donors):
    guesses = guess_labels([f"{name}.fcs" for name in files.split()])
    assert [guess.get("condition", "-") for guess in guesses] == conditions.split()
    assert [guess.get("donor", "-") for guess in guesses] == donors.split()


@pytest.mark.parametrize(
    "headers",
    [("Stim condition", "Subj"), ("Treatment used", "Donor code"), ("Disease", "Mouse #")],
)
def test_sample_sheet_headers(tmp_path, headers):
    files = saved(tmp_path, t1=cells(seed=1), t2=cells(seed=2))
    rows = [["t1", 60, "x", "p"], ["t2", 70, "y", "q"]]
    sheet = pd.DataFrame(rows, columns=["File", "Patient age", *headers])
    found = inspected(files, {"samples": sheet}).samples
    assert [(sample.condition, sample.donor) for sample in found] == [("x", "p"), ("y", "q")]


@pytest.mark.parametrize("key", ["tube", "name"])
def test_a_dropped_sheet_may_name_tubes(tmp_path, key):
    sheet = pd.DataFrame({key: ["t1", "t2"], "condition": ["x", "y"], "replicate": [1, 1]})
    files = saved(tmp_path, t1=cells(seed=1), t2=cells(seed=2), layout=sheet)
    assert inspected(files).conditions == ["x", "y"]


@pytest.mark.parametrize(
    ("channels", "labels", "markers"),
    [
        ("FITC-A,PE-A,ratio,score", ",,,", "FITC-A,PE-A,ratio,score"),
        ("FITC-A,PE-A,VSSC-A,Violet SSC-A,SSC (Blue)-A,FSC PMT-A", ",,,,,", "FITC-A,PE-A"),
        ("FITC-A,PE-A,CFSE-A,APC-A", "CD3,CD4,,", "CD3,CD4,CFSE-A"),
        ("P1,P2,P3,P4,P5", "FSC,CD3,CD4,Fixable Aqua,Dead cells", "CD3,CD4"),
    ],
)
def test_other_instruments_channels(tmp_path, channels, labels, markers):
    values = np.exp(5 + cells(markers=channels.split(",")))
    write_fcs(tmp_path / "a.fcs", values, channels.split(","), markers=labels.split(","))
    assert inspected(tmp_path / "a.fcs").markers == markers.split(",")


@pytest.mark.parametrize(
    ("columns", "rows", "layout"),
    [
        ("sample_{}", [f"x{number}" for number in range(60)], "genes-in-rows"),
        (
            "S{}",
            [f"{a}{b}{'K' * (ord(b) % 3)}1" for a in "ABCDEFGH" for b in "LMNPRST"],
            "genes-in-rows",
        ),
        ("x{}", [f"{a}{b}{c}" for a in "ACGT" for b in "ACGT" for c in "ACGT"], "cells"),
    ],
)
def test_small_tables_with_named_rows(columns, rows, layout):
    frame = cells(len(rows), [columns.format(number) for number in range(12)])
    frame.insert(0, "name", rows)
    assert inspected(frame).layout == layout


@pytest.mark.parametrize(
    ("name", "labels", "sizes"),
    [
        ("dose", [0, 0.5, 10], [6] * 3),
        ("kind", [*"pqr"], [6] * 3),
        ("kind", [1, 2, 3], [800, 150, 50]),
        ("ImageNumber", range(200), [30] * 200),
    ],
)
def test_small_uneven_and_numerous_groups_are_not_pooled(name, labels, sizes):
    shifts = np.repeat(np.arange(len(sizes)) % 3 * 5, sizes)[:, None]
    frame = (cells(sum(sizes)) + shifts).assign(**{name: np.repeat(labels, sizes)})
    result = prepared(frame)
    assert (result.markers, len(result.samples)) == (tuple("abcd"), len(sizes))


def test_a_table_sorted_by_its_only_count_keeps_it():
    frame = cells(900).assign(spots=np.random.default_rng(1).poisson(3, 900))
    assert inspected(frame.sort_values("spots")).markers == [*"abcd", "spots"]


def test_a_file_and_its_rounded_export_count_once(tmp_path):
    frame = np.exp(6 + cells())
    write_fcs(tmp_path / "a.fcs", frame, [*"abcd"])
    saved(tmp_path, export_a=frame.round(1), other=np.exp(6 + cells(seed=1)))
    assert prepared(tmp_path).count == 400
