"""Small files that would take gigabytes or minutes are refused, each with its cause."""

import gzip
import io
import zipfile

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
import xlsxwriter
from pyarrow import feather, parquet

import edgewise
from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import Limits
from edgewise.reading.sources import read_sources

CSV = b"a,b\n1.5,2\n3,4\n"
CELLS = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
NAMES = [f"name{number}" for number in range(3_000)]


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def read(folder, name, content, **limits):
    (folder / name).write_bytes(content)
    return read_sources(folder / name, limits=Limits(**limits))


def workbook(stray):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([list(CELLS), *CELLS.to_numpy()]):
            sheet.write_row(number, 0, row)
        sheet.write(stray, "x")
    return stream.getvalue()


@pytest.mark.parametrize("stray", ["XFD1", "A1048576", "XFD5000", "XFD1048576"])
def test_a_workbook_with_a_far_cell_is_refused(tmp_path, stray):
    with pytest.raises(InputError, match="a cell far outside its table"):
        read(tmp_path, "a.xlsx", workbook(stray))


def test_a_note_beside_a_table_is_no_far_cell(tmp_path):
    (table,) = read(tmp_path, "a.xlsx", workbook("AZ3")).tables
    assert table.numbers([0, 1, 2]) == pytest.approx(CELLS.to_numpy())


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"a.csv": text})])
def test_a_bomb_is_refused_by_its_ratio_unless_that_is_raised(tmp_path, pack):
    bomb = pack(CSV + b"0,0\n" * 500_000)
    with pytest.raises(LimitError, match="200 times its size"):
        read(tmp_path, "a", bomb)
    assert read(tmp_path, "a", bomb, packing_ratio=2_000).tables[0].rows == 500_002


def test_a_large_bomb_is_refused_at_its_start(tmp_path):
    with pytest.raises(LimitError, match="200 times its size"):
        read(tmp_path, "a.gz", gzip.compress(bytes(10**6)) * 1_000, unpacked_bytes=5 * 10**6)


def test_archives_in_archives_share_one_ratio(tmp_path):
    inner = gzip.compress(bytes(400_000))
    with pytest.raises(LimitError, match="200 times its size"):
        read(tmp_path, "a.zip", zipped({f"{n}.gz": inner for n in range(50)}))


def test_binary_formats_are_held_to_the_ratio(tmp_path):
    zeros = pa.table({"a": np.zeros(2_000_000)})
    words = pa.DictionaryArray.from_arrays(np.zeros(1_000, np.int32), ["x" * 20_000])
    parquet.write_table(zeros, tmp_path / "zeros.parquet")
    parquet.write_table(pa.table({"a": words}), tmp_path / "words.parquet", store_schema=False)
    feather.write_feather(zeros, tmp_path / "zeros.feather", "zstd", chunksize=len(zeros))
    with h5py.File(tmp_path / "zeros.h5ad", "w") as root:
        root.create_dataset("X", (1_000_000, 2_000), "f8", chunks=True)
    for path in tmp_path.iterdir():
        with pytest.raises(LimitError, match="200 times its size"):
            read_sources(path)


@pytest.mark.parametrize("above", [b"", CSV + b"5,6\n" * 400], ids=["first", "late"])
@pytest.mark.parametrize("piece", [b"1,", b"1 ", b"x" * 25])
def test_an_endless_row_is_refused(tmp_path, above, piece):
    with pytest.raises(InputError, match="a row past the limit"):
        read(tmp_path, "a.csv", above + piece * 400_000)


def test_one_long_row_does_not_pad_a_side_file(tmp_path):
    rows = "".join(f"{name}.fcs,x\n" for name in NAMES)
    with pytest.raises(InputError, match="among far shorter ones"):
        read(tmp_path, "a.csv", f"file,condition\n{rows}{'x,' * 20_000}".encode())


@pytest.mark.parametrize(
    ("name", "content"), [("zip", zipped({})), ("rds", b""), ("gz", b"\37\213")]
)
def test_unreadable_files_count_towards_the_limit(tmp_path, name, content):
    inner = zipped({f"{n}.{name}": content for n in range(5)})
    with pytest.raises(LimitError, match="more than 20 files"):
        read(tmp_path, "a.zip", zipped({f"{n}.zip": inner for n in range(5)}), files=20)


def test_a_packed_file_counts_once(tmp_path):
    archive = zipped({f"{n}.csv.gz": gzip.compress(CSV) for n in range(3)})
    assert len(read(tmp_path, "a.zip", archive, files=3).tables) == 3


@pytest.mark.parametrize("field", ["ignore", "adjust", "markers"])
def test_unknown_names_are_one_error_with_one_remedy(field):
    checks = edgewise.inspect(CELLS, **{field: [*NAMES, "a"]}).checks
    (error,) = (check for check in checks if check.kind == "unknown-column")
    assert "2,993 more" in error.text
    assert [getattr(remedy.recipe, field) for remedy in error.remedies] == [["a"]]


@pytest.mark.parametrize(
    "options", [{"skip": NAMES}, {"where": {"a": NAMES}}, {"where": dict.fromkeys(NAMES[:100], 1)}]
)
def test_other_unknown_names_give_a_short_answer(options):
    assert 0 < len(edgewise.inspect(CELLS, **options).checks) < 25


def test_a_nul_in_a_name_spoils_no_export(tmp_path):
    network = edgewise.fit(CELLS.assign(c=CELLS.a + CELLS.c).rename(columns={"a": "a\0z"}))
    for suffix in ("csv", "xlsx", "graphml", "cx2", "txt", "nc"):
        edgewise.export(network, tmp_path / f"network.{suffix}")
    with xr.open_dataset(tmp_path / "network.nc", group="posterior", engine="h5netcdf") as draws:
        assert "a\ufffdz -- c" in draws.pair
