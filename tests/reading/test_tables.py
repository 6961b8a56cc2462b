import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise.core.errors import InputError
from edgewise.reading import sheets
from edgewise.reading.sources import read_sources

CLEAN = pd.DataFrame(
    np.random.default_rng(0).normal(900, 900, (40, 3)).round(2), columns=["CD3", "pERK µ", "p44/42"]
).assign(condition=["none", "IL-2, 5 ng"] * 20)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "cells.csv"

    def read_content(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (table,) = read_sources([path]).tables
        return table

    return read_content


def frame_of(table):
    return pd.DataFrame(
        {
            column.name: table.numbers([at])[:, 0]
            if column.kind == "number"
            else list(table.labels(at))
            for at, column in enumerate(table.columns)
        }
    )


def assert_clean(table, clean=CLEAN):
    pd.testing.assert_frame_equal(frame_of(table), clean, check_dtype=False, check_exact=True)


@given(
    delimiter=st.sampled_from(",;\t|"),
    number=st.sampled_from(["{}", "{:,.2f}", "{:.8e}", " {} ", "{:+}"]),
    decimal_comma=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Exported 3 May 2024"]], [["Plate", "7"], []], [["# a, b"]]]),
    row_numbers=st.sampled_from([None, "", "Unnamed: 0", "#"]),
    padded=st.booleans(),
    gaps=st.sets(st.integers(0, 40), max_size=3),
    block=st.sampled_from([200, 1 << 22]),
)
@settings(max_examples=150)
def test_a_table_as_people_save_it_equals_the_clean_one(
    read,
    delimiter,
    number,
    decimal_comma,
    encoding,
    line_end,
    quoting,
    title,
    row_numbers,
    padded,
    gaps,
    block,
):
    marks = str.maketrans(".,", ",." if decimal_comma else ".,")
    rows = [[f" {name} " for name in CLEAN]]
    rows += [
        [*(number.format(x).translate(marks) for x in row[:3]), row[3]] for row in CLEAN.to_numpy()
    ]
    if row_numbers is not None:
        rows = [[str(at) if at else row_numbers, *row] for at, row in enumerate(rows)]
    for gap in gaps:
        rows.insert(gap + 1, [])
    rows = title + rows
    if padded:
        rows = [row + [""] * (7 - len(row)) for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheets, "BLOCK_CHARACTERS", block)
        table = read(text.getvalue().encode(encoding))
    assert_clean(table)
    assert not table.notes


def test_aligned_columns_and_r_row_names(read):
    numbers = CLEAN.iloc[:, [0, 2]]
    assert_clean(read(numbers.to_string(index=False)), numbers)
    assert_clean(
        read(CLEAN.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)), CLEAN
    )


@pytest.mark.parametrize(
    "names", [["gene1", "gene2", "gene3"], ["<Pacific Blue-A>", "b", "c"], ["1", "2", "3"]]
)
def test_unusual_marker_names_are_still_markers(read, names):
    cells = CLEAN.iloc[:, :3].set_axis(names, axis=1)
    assert_clean(read(cells.to_csv(index=False)), cells)


@pytest.mark.parametrize(
    "spelling", ["", "NA", "n/a", "NaN", "null", "#N/A", "#DIV/0!", "-", ".", "Inf"]
)
def test_missing_values_keep_their_row(read, spelling):
    table = read(f"a,b\n1.5,2\n{spelling},3\n2.5,4\n")
    np.testing.assert_array_equal(table.numbers([0, 1]), [[1.5, 2], [np.nan, 3], [2.5, 4]])
    assert not table.notes


@pytest.mark.parametrize("row", [0, 39])
def test_stray_text_is_missing_and_named(read, row):
    dirty = CLEAN.astype({"CD3": object})
    dirty.loc[row, "CD3"] = "12..5"
    for table in (read(dirty.to_csv(index=False)), read_sources([dirty]).tables[0]):
        assert np.flatnonzero(np.isnan(table.numbers([0]))).tolist() == [row]
        assert f"“CD3” has text among its numbers (“12..5” in data row {row + 1})" in table.notes[0]


@pytest.mark.parametrize("word", ["<LOD", "< 0.3", "OOR <", "BLQ"])
def test_values_below_the_limit_of_detection_lie_at_the_floor(read, word):
    values = [word] * 60 + [str(n + 0.5) for n in range(40)]
    table = read("a,b\n" + "".join(f"{value},{at}.5\n" for at, value in enumerate(values)))
    assert table.columns[0].kind == "number"
    assert table.numbers([0])[:62, 0].tolist() == [0.5] * 61 + [1.5]
    assert "60 of the values" in table.notes[0]


def test_codes_keep_their_spelling(read):
    doses, donors, mice = ["0", "10", "2.5", "ctrl"] * 5, ["01", "02"] * 10, ["#1", "#2"] * 10
    table = read(
        pd.DataFrame({"mouse": mice, "dose": doses, "donor": donors, "a": 1.5, "b": 2}).to_csv(
            index=False
        )
    )
    assert [list(table.labels(at)) for at in range(3)] == [mice, doses, donors]


def test_minus_signs_and_accents_have_one_meaning(read):
    table = read("a,b,site\n−1.5,–2,Gene\u0300ve\n1,2,Genève\n")
    assert table.numbers([0, 1])[0].tolist() == [-1.5, -2]
    assert list(table.labels(2).categories) == ["Genève"]


def test_units_totals_and_a_repeated_header_are_left_out_with_a_note(read):
    header, *rows = CLEAN.to_csv(index=False).splitlines()
    table = read("\n".join([header, "a.u.,a.u.,a.u.,", *rows[:9], header, *rows[9:], "Total,1,2,"]))
    assert_clean(table)
    assert "row 2" in table.notes[0]
    assert "2 of its rows" in table.notes[1]


def test_settings_above_a_narrow_table_are_not_its_first_rows(read):
    numbers = CLEAN.iloc[:, :2]
    assert_clean(read("Instrument,Aria\nEvents,40\n" + numbers.to_csv(index=False)), numbers)


def test_total_is_a_label_unless_it_closes_the_table(read):
    cells = CLEAN.iloc[:, ::-1].assign(condition=["nuclear"] * 30 + ["total", "nuclear"] * 5)
    assert_clean(read(cells.to_csv(index=False)), cells)


def test_a_geo_series_matrix(read):
    table = read(
        '!Series_title\t"A study"\n!Sample_title\t"x"\t"y"\n!Sample_data_row_count\t"2"\t"2"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"a_at"\t1.5\t2\n"b_at"\t3\t4\n'
        "!series_matrix_table_end\n"
    )
    assert_clean(
        table, pd.DataFrame({"ID_REF": ["a_at", "b_at"], "GSM1": [1.5, 3], "GSM2": [2, 4]})
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b,c\n", "no measurements"),
        ("1.5,2.5\n3.5,4.5\n", "no header"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "row 4 has 2 values"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 values"),
        ("a;b\n1,234;5\n987;6\n", "1,234 could be a decimal"),
        ('a,b,c\n1,2,x\n3,4,"y\n5,6,z\n7,8,z\n', "never closed"),
        (bytes(range(256)), "not a table"),
        (b"PK\3\4 and no more", "cut short"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"cells\.csv.*{cause}"):
        read(content)


@given(
    st.lists(
        st.sampled_from([*',,;\t\n\n\n"# ', "a", "b", "1", "2.5", "NA", "from", "to"]), max_size=30
    )
)
@settings(max_examples=500)
def test_any_text_gives_a_table_or_a_message(read, pieces):
    try:
        table = read("".join(pieces))
    except InputError as error:
        assert "cells.csv" in str(error)
    else:
        assert len(frame_of(table)) == table.rows > 0


def workbook_bytes(**sheets):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(content)
    return content.getvalue()


def test_a_workbook_with_a_title_and_numbers_stored_as_text(read):
    rows = CLEAN.to_numpy().tolist()
    rows[3][0] = str(rows[3][0])
    assert_clean(read(workbook_bytes(cells=[["Experiment 12"], [], list(CLEAN), *rows])))


def test_each_sheet_of_a_workbook_is_a_table_or_a_side_file(tmp_path):
    cells = [list(CLEAN), *CLEAN.to_numpy().tolist()]
    path = tmp_path / "study.xlsx"
    path.write_bytes(workbook_bytes(ref=cells, stim=cells, known=[["from", "to"], ["CD3", "pERK"]]))
    reading = read_sources([path])
    assert [table.name for table in reading.tables] == ["study.xlsx (ref)", "study.xlsx (stim)"]
    assert reading.reference.pairs == [("CD3", "pERK")]


def test_the_sachs_workbooks_equal_the_published_table(shared, read):
    tables = read_sources([shared / "sachs" / "original"]).tables
    stacked = np.vstack([table.numbers(range(11)) for table in tables[:9]])
    published = pd.read_csv(shared / "sachs" / "sachs.2005.continuous.txt", sep="\t")
    np.testing.assert_allclose(stacked, published)
    with pytest.raises(InputError, match="damaged"):
        read((shared / "sachs" / "original" / "8. pma.xls").read_bytes()[:50_000])


def test_a_wide_matrix_equals_pandas_reading(shared):
    path = shared / "ecoli" / "precise" / "log_tpm.csv.gz"
    assert_clean(read_sources([path]).tables[0], pd.read_csv(path, float_precision="round_trip"))


def test_a_data_frame_keeps_its_index_and_is_not_changed():
    frame = pd.DataFrame({"a": pd.array([1, None], "Int64"), 7: [True, False]}, index=["x", "y"])
    (table,) = read_sources(frame).tables
    table.numbers([1, 2])[:] = 9
    assert_clean(table, pd.DataFrame({"Row id": ["x", "y"], "a": [1, np.nan], "7": [1, 0]}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_greek_letters_in_a_short_table(read, encoding):
    table = read("IFN\u03b3,TNF\u03b1,PKC\u03b8\n1,2,3\n4,5,6\n".encode(encoding))
    assert [column.name for column in table.columns] == ["IFN\u03b3", "TNF\u03b1", "PKC\u03b8"]


def test_a_block_of_statistics_under_the_table_is_left_out(read):
    numbers = CLEAN.iloc[:, :3]
    below = numbers.agg(["count", "mean", "std", "min", "max"])
    assert read(pd.concat([numbers, below]).to_csv()).rows == len(numbers)
    assert read(numbers.rename(index={39: "MAX"}).to_csv()).rows == len(numbers)


@pytest.mark.parametrize(
    "spell",
    [
        lambda number: f"({-number:,.2f})" if number < 0 else number,
        lambda number: f"{-number}-" if number < 0 else number,
        lambda number: "".join(chr(ord(sign) + 0xFEE0) for sign in str(number)),
    ],
)
def test_accountants_negatives_and_full_width_digits_are_numbers(read, spell):
    spelled = CLEAN.assign(**{name: CLEAN[name].map(spell) for name in CLEAN.columns[:3]})
    assert (CLEAN["CD3"] < 0).any()
    assert_clean(read(spelled.to_csv(index=False)))


def test_a_wide_table_is_converted_in_parts(read, monkeypatch):
    monkeypatch.setattr(sheets, "ARROW_COLUMNS", 3)
    assert_clean(read(CLEAN.to_csv(index=False)))
