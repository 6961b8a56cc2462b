import numpy as np
import pandas as pd
import pytest

from edgewise.core.errors import InputError
from edgewise.reading import gates as gates_module
from edgewise.reading.sources import NamedFile, read_sources
from tests.reading.fcs_writer import write_fcs

RANGE_GATE = """<?xml version="1.0" encoding="UTF-8"?>
<gating:Gating-ML xmlns:gating="http://www.isac-net.org/std/Gating-ML/v2.0/gating"
    xmlns:data-type="http://www.isac-net.org/std/Gating-ML/v2.0/datatypes">
  <gating:RectangleGate gating:id="Bright">
    <gating:dimension gating:compensation-ref="uncompensated" gating:min="10" gating:max="20">
      <data-type:fcs-dimension data-type:name="FL1-A"/>
    </gating:dimension>
  </gating:RectangleGate>
</gating:Gating-ML>
"""


@pytest.fixture
def range_gate(tmp_path):
    path = tmp_path / "gates.xml"
    path.write_text(RANGE_GATE)
    return path


def test_gating_ml_membership_is_exact(shared):
    folder = shared / "studies" / "gating_ml"
    reading = read_sources([folder / "data1.fcs", folder / "gml_all_gates.xml"])
    truth = pd.read_csv(folder / "membership.csv.gz")
    paths = {path.rpartition("/")[2]: path for path in reading.gates.populations()}
    assert set(truth) - set(paths) == {"Ellipsoid3D", "ParQuadRect"}
    for name in set(truth) & set(paths):
        assert np.array_equal(reading.gates.mask(reading.tables[0], paths[name]), truth[name]), name


def test_flowjo_counts_agree_within_one_percent_even_for_a_renamed_file(shared):
    folder = shared / "studies" / "gating_flowjo"
    reading = read_sources([NamedFile(folder / "68983.fcs", "mouse.fcs"), folder / "gating.wsp"])
    counts = pd.read_csv(folder / "flowjo_counts.csv", index_col=0)["count"]
    assert {f"/{path}" for path in reading.gates.populations()} == set(counts.index)
    for path, count in counts.items():
        found = reading.gates.mask(reading.tables[0], path[1:]).sum()
        assert found == pytest.approx(count, rel=0.01), path


def test_another_samples_gates_are_not_borrowed(shared):
    workspace = shared / "studies" / "gating_flowjo" / "gating.wsp"
    reading = read_sources([shared / "fcs" / "bd_lsr2.fcs", workspace])
    with pytest.raises(InputError, match="no sample called bd_lsr2"):
        reading.gates.mask(reading.tables[0], "Lymphocytes")


def test_a_mask_spans_chunks(tmp_path, range_gate, monkeypatch):
    monkeypatch.setattr(gates_module, "CHUNK_EVENTS", 7)
    cells = write_fcs(tmp_path / "a.fcs", np.arange(30), ["FL1-A"])
    reading = read_sources([cells], attachments={"gates": range_gate})
    assert np.flatnonzero(reading.gates.mask(reading.tables[0], "Bright")).tolist() == [
        *range(10, 20)
    ]


def test_a_missing_channel_is_explained(tmp_path, range_gate):
    reading = read_sources([write_fcs(tmp_path / "a.fcs", np.arange(30), ["FL2-A"]), range_gate])
    with pytest.raises(InputError, match="lack one of its channels"):
        reading.gates.mask(reading.tables[0], "Bright")


@pytest.mark.parametrize("text", [RANGE_GATE[:-60], '<Workspace flowJoVersion="9.1"/>'])
def test_a_bad_gate_file_does_not_sink_the_cells(tmp_path, range_gate, text):
    range_gate.write_text(text)
    reading = read_sources([write_fcs(tmp_path / "a.fcs", np.arange(30), ["FL1-A"]), range_gate])
    assert reading.gates is None
    assert "cut short" in reading.problems[0].message


@pytest.mark.parametrize("spelling", ["530/30-A", "530_30-A"])
def test_a_gate_uses_the_files_own_spillover_on_a_channel_with_a_slash(
    tmp_path, range_gate, spelling
):
    range_gate.write_text(RANGE_GATE.replace("FL1-A", spelling).replace("uncompensated", "FCS"))
    channels, matrix = ["530/30-A", "FL2-A"], np.array([[1, 0], [0.5, 1]])
    events = np.column_stack([np.arange(30) + 0.5, np.full(30, 10)]) @ matrix
    cells = write_fcs(tmp_path / "a.fcs", events, channels, spillover=(channels, matrix))
    reading = read_sources([cells, range_gate])
    inside = reading.gates.mask(reading.tables[0], "Bright")
    assert np.flatnonzero(inside).tolist() == [*range(10, 20)]
