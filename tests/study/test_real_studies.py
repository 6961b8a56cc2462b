"""The public data sets, with default settings."""

import json

import numpy as np
import pandas as pd
import pytest

from edgewise.core.errors import InputError
from edgewise.examples.sachs import EXAMPLE as SACHS
from edgewise.study.study import open_study
from tests.reading.fcs_writer import write_fcs
from tests.study.making import check, inspected, partial, prepared

NO_NETWORK = {
    "cytek_northern_lights_raw.fcs": "raw spectral detectors",
    "guava_muse.fcs": "at least two markers",
    "miltenyi_macsquant_vyb.fcs": "only one, GFP",
}
MARKERS = {
    "attune_nxt_phospho_stat.fcs": 10,
    "bd_facsdiva_8colour.fcs": 6,
    "bd_lsr2.fcs": 2,  # and CD3, CD4, CD20 and CD33, which define the cell types
    "beckman_cytoflex_s.fcs": 4,
    "beckman_fc500.lmd": 3,
    "cytek_aurora_unmixed.fcs": 28,
    "cytof_cytobank_export.fcs": 39,
    "stratedigm_s1400.fcs": 8,
}


def link(result, first, second):
    return partial(result.correlation())[result.markers.index(first), result.markers.index(second)]


def test_every_instrument_gives_markers_or_a_true_reason(shared):
    expected = json.loads((shared / "fcs" / "expected.json").read_text())
    files = sorted([*(shared / "fcs").glob("*.fcs"), *(shared / "fcs").glob("*.lmd")])
    assert len(files) == 25
    for path in files:
        (summary,) = inspected(path).files
        assert summary.rows == expected[path.name]["events"]
        if path.name in NO_NETWORK:
            with pytest.raises(InputError, match=NO_NETWORK[path.name]):
                prepared(path)
            continue
        result = prepared(path)
        assert 0.6 * summary.rows < result.count <= summary.rows, path.name
        assert inspected(path, clean=False, populations="none").kept == summary.rows, path.name
        if path.name in MARKERS:
            assert len(result.markers) == MARKERS[path.name], path.name
        assert np.linalg.eigvalsh(result.correlation())[0] > 0, path.name
    assert len(prepared(shared / "fcs" / "bd_lsr2.fcs", populations="none").markers) == 6


@pytest.mark.parametrize(
    "name",
    [
        "fcs/bd_facsdiva_8colour.fcs",
        "fcs/attune_nxt_phospho_stat.fcs",
        "studies/gating_flowjo/68983.fcs",
    ],
)
def test_real_files_are_compensated_once(shared, tmp_path, name):
    (table,) = open_study(shared / name).tables
    channels, matrix = list(table.spillover.channels), table.spillover.matrix
    positions = [
        [column.channel for column in table.columns].index(channel) for channel in channels
    ]
    compensated = table.numbers(positions, slice(0, 12_000)) @ np.linalg.inv(matrix)
    write_fcs(tmp_path / "done.fcs", compensated, channels, spillover=(channels, matrix))
    assert inspected(shared / name).compensated is True
    assert inspected(tmp_path / "done.fcs").compensated is False


def test_sachs_conditions_are_centred_and_pooling_makes_the_known_artefacts(sachs_table):
    centred = prepared(sachs_table, transform="none", robust=False)
    pooled = prepared(sachs_table, transform="none", robust=False, pool=True)
    assert [sample.count for sample in centred.samples] == [
        853,
        902,
        911,
        723,
        810,
        799,
        848,
        913,
        707,
    ]
    assert link(centred, "mek", "akt") == pytest.approx(-0.03, abs=0.01)
    assert link(centred, "akt", "pka") == pytest.approx(0.29, abs=0.01)
    assert link(pooled, "mek", "akt") == pytest.approx(0.47, abs=0.01)
    assert "raf and mek" in check(inspected(sachs_table), "copied-sample").text


def test_sachs_without_its_indicators_still_shows_no_pooling_artefact(tmp_path):
    result = prepared(pd.read_csv(*SACHS.write(tmp_path)).drop(columns="condition"))
    assert abs(link(result, "mek", "akt")) < 0.1
    assert abs(link(result, "mek", "erk")) < 0.1


def test_the_sachs_workbooks_equal_the_table(shared, sachs_table):
    folder = shared / "sachs" / "original"
    found = inspected(folder)
    assert (found.kept, len(found.markers), len(found.conditions)) == (11_672, 11, 14)
    assert [each.kind for each in found.checks].count("copied-sample") == 2
    books = prepared(
        folder, transform="log", robust=False, log_offset=10, where={"condition": "cd3cd28"}
    )
    table = prepared(sachs_table, transform="none", robust=False, where={"condition": "cd3_cd28"})
    np.testing.assert_allclose(books.correlation(), table.correlation(), atol=1e-3)


def test_the_bodenmiller_files_need_no_sheet(shared):
    folder = shared / "studies" / "bodenmiller_bcrxl"
    result = prepared(sorted(folder.glob("*.fcs")), populations="none")
    assert set(result.markers) == set(
        pd.read_csv(folder / "panel.csv")["antigen"].str.replace("_", "-")
    )
    assert (result.count, result.covariates) == (172_791, ("DNA-1", "DNA-2"))
    assert {(sample.donor, sample.condition) for sample in result.samples} == {
        (f"patient{number}", condition)
        for number in range(1, 9)
        for condition in ("BCR-XL", "Reference")
    }


def test_the_west_nile_folder_brings_its_sheet(shared):
    result = prepared(shared / "studies" / "wnv_mouse_cns", populations="none")
    assert (result.count, len(result.markers)) == (169_004, 9)
    assert [sample.condition for sample in result.samples] == ["Mock"] * 6 + ["WNV"] * 6
    assert {sample.batch for sample in result.samples} == {"A", "B"}


@pytest.mark.parametrize(
    ("name", "markers", "transform"),
    [
        ("cytof_phospho_cells", 31, "asinh"),
        ("flowjo_channel_values_comp", 8, "none"),
        ("flowjo_channel_values_quoted", 12, "none"),
    ],
)
def test_cell_exports(shared, name, markers, transform):
    found = inspected(shared / "studies" / "exports" / f"{name}.csv", populations="none")
    assert (found.ready, len(found.markers), found.transform) == (True, markers, transform)


def test_the_statistics_export_is_refused(shared):
    with pytest.raises(InputError, match="a row for each sample"):
        prepared(shared / "studies" / "exports" / "flowjo_statistics_table.csv")


def test_a_workspace_population_is_chosen_by_the_end_of_its_path(shared):
    result = prepared(shared / "studies" / "gating_flowjo", gate="cd4 t cells")
    assert result.count == pytest.approx(7480, rel=0.01)


def test_the_precise_folder(shared):
    result = prepared(shared / "ecoli" / "precise", average_replicates=True, most_variable=1683)
    assert result.cells.centred.shape == (163, 1683)
    assert "fliC" in result.markers


def test_the_m3d_tables(shared):
    folder = shared / "ecoli" / "m3d"
    assert prepared(folder / "expression_1146x524.csv.gz").cells.centred.shape == (524, 1146)
    assert prepared(folder / "tf_expression_40x153.csv").cells.centred.shape == (40, 153)
