import gc
import gzip
import tempfile
import zipfile

import numpy as np
import pytest

from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import Limits
from edgewise.reading import sources
from edgewise.reading.sources import NamedFile, read_sources
from tests.reading.fcs_writer import fcs_bytes

CSV = b"a,b\n1.5,2\n3,4\n"
FCS = fcs_bytes([[1.5, 2], [3, 4]], ["a", "b"])
FOLDER = {
    "10.fcs": FCS,
    "2.csv.gz": gzip.compress(CSV),
    "sub/Data.001": FCS,
    "torn.fcs": FCS[:-3],
    "torn.csv.gz": gzip.compress(CSV)[:-9],
    "report.pdf": b"%PDF-1.4",
    ".DS_Store": b"\0\0",
    "~$book.xlsx": b"\0\0",
    "__MACOSX/._10.fcs": b"\0\0",
}


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def write_zip(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("write", [write_folder, write_zip])
def test_bad_files_and_litter_do_not_sink_the_others(tmp_path, write):
    reading = read_sources([write(tmp_path / "study", FOLDER)])
    assert [table.name for table in reading.tables] == ["2.csv.gz", "10.fcs", "Data.001"]
    for table in reading.tables:
        assert table.numbers([0, 1]).tolist() == [[1.5, 2], [3, 4]]
    assert {problem.file for problem in reading.problems} == {
        "torn.fcs",
        "torn.csv.gz",
        "report.pdf",
    }


def test_a_damaged_member_does_not_sink_its_archive(tmp_path):
    path = write_zip(tmp_path / "study.zip", {"a.csv": CSV, "b.fcs": FCS}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"1.5,2", b"9.5,2"))
    reading = read_sources([path])
    assert [table.name for table in reading.tables] == ["b.fcs"]
    assert [problem.file for problem in reading.problems] == ["a.csv"]


def test_a_members_name_never_decides_where_it_is_written(tmp_path):
    path = write_zip(tmp_path / "study.zip", {f"{tmp_path}/outside.csv": CSV})
    assert read_sources([path], cache_dir=tmp_path / "cache").tables[0].name == "outside.csv"
    assert {entry.name for entry in tmp_path.iterdir()} == {"study.zip", "cache"}


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write_folder(tmp_path, {"ref/A1.fcs": FCS, "stim/A1.fcs": FCS})
    assert [table.name for table in read_sources(tmp_path).tables] == ["ref/A1.fcs", "stim/A1.fcs"]


def test_a_mistyped_path_is_an_error_even_beside_good_files(tmp_path):
    with pytest.raises(InputError, match=r"no file or folder called .*b\.csv"):
        read_sources([write_folder(tmp_path, {"a.csv": CSV}), tmp_path / "b.csv"])


@pytest.mark.parametrize(
    "limit", [{"file_bytes": 9}, {"unpacked_bytes": 20}, {"files": 1}, {"cells": 3}, {"columns": 1}]
)
def test_limits(tmp_path, limit):
    files = {"a.csv.gz": gzip.compress(CSV), "b.csv.gz": gzip.compress(CSV)}
    with pytest.raises(LimitError, match="limit"):
        read_sources([write_folder(tmp_path, files)], limits=Limits(**limit))


def test_a_cache_spares_parsing_until_the_file_changes(tmp_path, monkeypatch):
    folder, cache = write_folder(tmp_path / "study", {"a.csv": CSV}), tmp_path / "cache"
    first = read_sources([folder], cache_dir=cache).digest
    with monkeypatch.context() as patch:
        patch.delattr(sources, "sheets_of")
        again = read_sources([folder], cache_dir=cache)
    assert (again.digest, again.tables[0].rows) == (first, 2)
    write_folder(folder, {"a.csv": CSV + b"5,6\n"})
    changed = read_sources([folder], cache_dir=cache)
    assert changed.digest != first
    assert changed.tables[0].rows == 3


def test_the_digest_follows_names_and_contents_but_not_places(tmp_path):
    write_folder(tmp_path, {"one": CSV, "two": CSV})
    one, two, renamed = (
        read_sources([NamedFile(tmp_path / place, name)]).digest
        for place, name in [("one", "a.csv"), ("two", "a.csv"), ("one", "b.csv")]
    )
    assert one == two != renamed


def test_temporary_files_last_as_long_as_their_table(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    table = read_sources([write_folder(tmp_path / "study", {"a.csv": CSV})]).tables[0]
    gc.collect()
    assert np.array_equal(table.numbers([1]), [[2], [4]])
    del table
    gc.collect()
    assert not list(scratch.iterdir())
