"""`format_1/` holds results saved by version 0.1.0, each beside the edge table that it gave."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from edgewise.core.errors import InputError
from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from edgewise.results.storage import FORMAT_VERSION, read_network
from edgewise.views.catalog import views

STORED = sorted(Path(__file__).with_name("format_1").glob("*.npz"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_an_old_result_keeps_its_edge_table_and_is_saved_anew(path, tmp_path):
    read_network(path).save(tmp_path / "again")
    network = read_network(tmp_path / "again")
    expected = pd.read_csv(path.with_suffix(".csv"))
    found = network.edges().map(lambda value: np.nan if value == "" else value)
    if "change" in expected:
        expected["change"] = expected["change"].where(expected["selected"])
        found = found[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize(
    "path", [p for p in STORED if p.stem != "one-penalty"], ids=lambda p: p.stem
)
def test_an_old_result_answers_its_views(path):
    network = read_network(path)
    for view in views().values():
        for question in list(view.offline(network))[:1]:
            assert isinstance(view.compute(network, question), view.answer)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_an_old_result_tells_of_the_cells_that_its_model_used(path):
    network = read_network(path)
    text = methods_text(network, Display())
    if network.prepared.kind == "cells":
        assert text.count("The analysis used") == 1
        assert f"used {sum(sample.count for sample in network.samples):,} cells" in text
        assert text.count("Gaussian copula") == network.prepared.robust
        assert not (network.estimate.uses_means and "centred" in text)


def test_every_kind_of_format_1_is_among_them():
    assert len({read_network(path).estimate.kind for path in STORED}) == 7


def test_a_newer_or_foreign_file_is_refused(tmp_path):
    with np.load(STORED[0]) as stored:
        np.savez(tmp_path / "newer.npz", **{**stored, "format_version": FORMAT_VERSION + 1})
    with pytest.raises(InputError, match="newer Edgewise"):
        read_network(tmp_path / "newer.npz")
    np.savez(tmp_path / "other.npz", values=[1])
    np.save(tmp_path / "one.npy", [1])
    (tmp_path / "cells.csv").write_text("a,b\n1,2\n")
    (tmp_path / "cut.npz").write_bytes(STORED[0].read_bytes()[:500])
    (tmp_path / "empty").touch()
    for name in ("other.npz", "one.npy", "cells.csv", "cut.npz", "empty"):
        with pytest.raises(InputError, match="not a network that Edgewise saved"):
            read_network(tmp_path / name)
