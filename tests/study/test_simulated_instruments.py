"""What the tests on real instruments' files show, for a clone that lacks those files."""

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.core.errors import InputError
from edgewise.reading.fcs import read_fcs
from tests.reading.fcs_writer import fcs_bytes, write_fcs
from tests.study.making import check, inspected, prepared

DYES = ["FITC-A", "PE-A", "PerCP-A", "APC-A"]
SPILL = np.array([[1, 0.3, 0.05, 0], [0.02, 1, 0.25, 0], [0, 0.01, 1, 0.2], [0, 0, 0.1, 1]])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_acquisition_in_a_file_is_a_sample(tmp_path, rng):
    first, second = rng.lognormal(5, 1, (30, 4)), rng.lognormal(5, 1, (50, 4))
    both = fcs_bytes(first, DYES, followed=True) + fcs_bytes(second, DYES)
    (tmp_path / "a.fcs").write_bytes(both)
    tables = read_fcs(tmp_path / "a.fcs", "a.fcs")
    assert [table.rows for table in tables] == [30, 50]
    assert "2 data sets" in tables[0].notes[0]


def test_the_copy_in_an_lmd_file_is_no_second_sample(tmp_path, rng):
    events = rng.integers(0, 1024, (30, 4))
    older = fcs_bytes(events, DYES, version="2.0", datatype="I", followed=True)
    (tmp_path / "a.lmd").write_bytes(older + fcs_bytes(events, DYES, version="3.0"))
    (table,) = read_fcs(tmp_path / "a.lmd", "a.lmd")
    assert "same events twice" in table.notes[0]


def test_unnamed_single_stains_give_the_matrix_and_are_no_samples(tmp_path, rng):
    stained = rng.random((3000, 1)) < 0.5
    tubes = [stained * rng.lognormal(9.5, 0.3, (3000, 1)) * dye for dye in np.eye(4)]
    for number, dyes in enumerate([*tubes, rng.lognormal(8, 0.7, (3000, 4))]):
        light = dyes @ SPILL + rng.normal(100, 30, dyes.shape)
        write_fcs(tmp_path / f"Sample_{number}.fcs", light, DYES)
    inspection = inspected(tmp_path)
    assert [row.left_out for row in inspection.sheet] == ["staining control"] * 4 + [None]
    np.testing.assert_allclose(inspection.spillover.matrix, SPILL, atol=0.01)


def test_autofluorescence_alone_makes_no_sure_edge(tmp_path, rng):
    glow = rng.lognormal(5, 0.6, (4000, 1)) * [1, 0.9, 0.6, 0] + rng.normal(0, 25, (4000, 4))
    tube = write_fcs(tmp_path / "Sample_1.fcs", glow, DYES)
    assert edgewise.fit(tube).edges()["probability"].max() < 0.9
    assert edgewise.fit(tube, robust=False).edges()["probability"].max() > 0.9


def test_overlapping_spectra_are_refused_but_cell_size_is_not(tmp_path, rng):
    detectors = [f"PMT{number}-A" for number in range(22)]
    spectra = np.exp(-((np.arange(22) - np.arange(1, 22, 5)[:, None]) ** 2) / 18)
    raw = write_fcs(tmp_path / "raw.fcs", rng.lognormal(7, 1, (500, 5)) @ spectra, detectors)
    with pytest.raises(InputError, match="raw spectral detectors"):
        prepared(raw)
    assert check(inspected(raw), "raw-spectra")
    sized = np.exp(rng.normal(7, 1, (500, 1)) + rng.normal(0, 0.2, (500, 22)))
    assert inspected(write_fcs(tmp_path / "sized.fcs", sized, detectors)).ready


def test_a_table_of_each_samples_statistics_is_refused(tmp_path, rng):
    names = [f"{gate} | Freq. of Parent" for gate in ("CD4+", "CD8+", "CD19+")]
    table = pd.DataFrame(rng.uniform(0, 100, (24, 3)), columns=names)
    table.insert(0, "Well", [f"A{well}" for well in range(24)])
    table.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match="a row for each sample"):
        prepared(tmp_path / "table.csv")
