import json
import tracemalloc

import flowio
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise.core.errors import InputError
from edgewise.reading import records
from edgewise.reading.fcs import read_fcs
from tests.reading.fcs_writer import fcs_bytes

CHANNELS = ["FSC-A", "FL1-A", "FL2-A"]
EVENTS = np.arange(60.0).reshape(20, 3)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fcs") / "cells.fcs"

    def read_bytes(content):
        path.write_bytes(content)
        return read_fcs(path, path.name)

    return read_bytes


def everything(table):
    return table.numbers(range(len(table.columns)))


def test_every_instruments_file_matches_its_true_values(shared):
    expected = json.loads((shared / "fcs" / "expected.json").read_text())
    assert len(expected) == 25
    for name, truth in expected.items():
        table = read_fcs(shared / "fcs" / name, name)[0]
        stored = table.stored(range(len(table.columns)))
        assert table.rows == truth["events"], name
        channels = [channel.strip() for channel in truth["channels"]]
        labels = [(label or "").strip() for label in truth["labels"]]
        assert [column.channel for column in table.columns] == channels, name
        names = [label or channel for label, channel in zip(labels, channels, strict=True)]
        assert [column.name for column in table.columns] == names, name
        np.testing.assert_allclose(stored[0], truth["first_event"], 1e-6, err_msg=name)
        np.testing.assert_allclose(stored[-1], truth["last_event"], 1e-6, err_msg=name)
        means = stored.mean(axis=0, dtype=float)
        np.testing.assert_allclose(means, truth["column_means"], 1e-6, err_msg=name)


def test_log_amplification_and_gain_agree_with_flowio(shared):
    path = shared / "studies" / "gating_ml" / "data1.fcs"
    theirs = flowio.FlowData(path).as_array(preprocess=True)
    np.testing.assert_allclose(everything(read_fcs(path, "data1.fcs")[0]), theirs)


def test_acquisitions_are_samples_but_an_lmd_files_copy_is_not(shared):
    guava = read_fcs(shared / "fcs" / "guava_muse.fcs", "guava.fcs")
    assert [table.rows for table in guava] == [108, 50081, 111496, 50037]
    assert {table.file for table in guava} == {"guava.fcs"}
    assert "4 data sets" in guava[0].notes[0]
    (gallios,) = read_fcs(shared / "fcs" / "beckman_gallios.lmd", "gallios.lmd")
    assert "same events twice" in gallios.notes[0]


@given(
    layout=st.lists(
        st.sampled_from([("I", 8), ("I", 16), ("I", 24), ("I", 32), ("F", 32), ("D", 64)]),
        min_size=1,
        max_size=6,
    ),
    events=st.integers(1, 40),
    options=st.fixed_dictionaries(
        {
            "version": st.sampled_from(["2.0", "3.0", "3.1", "3.2"]),
            "big_endian": st.booleans(),
            "delimiter": st.sampled_from("/|\\\x0c*!\t"),
            "end_error": st.sampled_from([-1, 0, 1]),
            "header_offsets": st.booleans(),
        }
    ),
)
@settings(max_examples=120)
def test_any_layout_reads_back(read, layout, events, options):
    types, bits = zip(*layout, strict=True)
    values = np.random.default_rng(events).integers(
        0, 2 ** np.minimum(bits, 24), (events, len(bits))
    )
    channels = [f"FL{n} 530/30|α/" for n in range(len(bits))]
    (table,) = read(fcs_bytes(values, channels, datatype="".join(types), bits=bits, **options))
    assert [column.channel for column in table.columns] == channels
    assert np.array_equal(everything(table), values)


@given(
    rows=st.slices(20).filter(lambda rows: (rows.step or 1) > 0)
    | st.lists(st.integers(0, 19)).map(lambda rows: np.array(sorted(rows), int)),
    columns=st.lists(st.integers(0, 2), max_size=4),
    window=st.integers(1, 100),
)
def test_any_rows_and_columns_equal_those_of_the_whole(read, rows, columns, window):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "WINDOW_BYTES", window)
        assert np.array_equal(table.numbers(columns, rows), EVENTS[rows][:, columns])


def test_masks_log_amplification_and_gain(read):
    keywords = {"$P1R": 1000, "$P2R": 1024, "$P2E": "4,0", "$P3G": 2, "$P4G": 0.01}
    stored = [[0xFC00 + 999, 512, 10, 7]]
    (table,) = read(fcs_bytes(stored, [*CHANNELS, "Time"], datatype="I", keywords=keywords))
    assert everything(table).tolist() == [[999, 100, 5, 7]]
    assert table.columns[1].ceiling == pytest.approx(10 ** (4 * 1023 / 1024))


def test_events_that_tot_does_not_count_are_read(read):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, keywords={"$TOT": 13}))
    assert everything(table).tolist() == EVENTS.tolist()
    assert "holds 13 events, but its data hold 20" in table.notes[0]


@pytest.mark.parametrize("error", [-1, 1])
def test_a_header_whose_start_is_off_by_one_yields_to_text(read, error):
    content = bytearray(fcs_bytes(EVENTS, CHANNELS) + b"0" * 8)
    content[26:34] = b"%8d" % (int(content[26:34]) + error)
    assert everything(read(content)[0]).tolist() == EVENTS.tolist()


def test_integers_that_run_past_their_range_are_kept(read):
    values = np.random.default_rng(0).exponential(700, (300, 3)).round()
    (table,) = read(fcs_bytes(values, CHANNELS, datatype="I", keywords={"$P2R": 1024}))
    assert everything(table).tolist() == values.tolist()
    assert table.columns[1].ceiling > values.max()


@pytest.mark.parametrize("marker", ["pERK1/2", "CD3/CD19/CD56"])
def test_a_delimiter_that_was_not_doubled_loses_nothing(read, marker):
    spillover = (CHANNELS[1:], [[1, 0.2], [0, 1]])
    written = marker.replace("/", "!")
    content = fcs_bytes(EVENTS, CHANNELS, markers=["", written, "b"], spillover=spillover)
    (table,) = read(content.replace(written.encode(), marker.encode()))
    assert [column.name for column in table.columns] == ["FSC-A", marker, "b"]
    assert table.spillover.matrix[0, 1] == 0.2


def test_floats_need_no_width(read):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, keywords={"$P1B": None}))
    assert everything(table).tolist() == EVENTS.tolist()


def test_floats_are_linear_whatever_their_amplification_says(read):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, keywords={"$P2E": "4,1"}))
    assert np.array_equal(everything(table), EVENTS)


def test_digits_stored_as_text(read):
    digits = np.frombuffer(b"  120345", "<u4")
    keywords = {"$DATATYPE": "A", "$P1B": 4, "$P2B": 4}
    (table,) = read(fcs_bytes(digits, CHANNELS[:2], datatype="I", bits=[32, 32], keywords=keywords))
    assert everything(table).tolist() == [[12, 345]]


@pytest.mark.parametrize(
    "keywords",
    [
        {"$BEGINDATA": "000000000100", "$ENDDATA": "000000000339"},
        {"$BEGINDATA": None, "$ENDDATA": None, "$TOT": None, "$NEXTDATA": None, "$MODE": None},
        {"$BEGINANALYSIS": 5, "$ENDANALYSIS": 10**9, "$BEGINSTEXT": 9, "$ENDSTEXT": 10**9},
        {"$P1G": "NA", "$P2R": None, "$P3E": None, "$TOT": " 20  "},
        {"$COM": "", "$P1S": "Size", "$SRC": ""},
    ],
    ids=["offsets disagree", "bare FCS 2.0", "stray segments", "sloppy numbers", "empty values"],
)
def test_sloppy_keywords_do_not_change_the_values(read, keywords):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, keywords=keywords))
    assert np.array_equal(everything(table), EVENTS)
    assert table.columns[0].name == keywords.get("$P1S", "FSC-A")


def test_text_offsets_win_where_the_headers_do_not_fit(read):
    content = bytearray(fcs_bytes(EVENTS, CHANNELS))
    content[26:34] = b"%8d" % (int(content[26:34]) - 30)
    assert np.array_equal(everything(read(content)[0]), EVENTS)


def test_repeated_and_missing_channel_names_become_distinct(read):
    (table,) = read(fcs_bytes(EVENTS, ["FL1", "FL1", "x"], keywords={"$P3N": None}))
    assert [column.channel for column in table.columns] == ["FL1", "FL1 (2)", "Channel 3"]


@pytest.mark.parametrize(
    ("text", "channels"),
    [
        ("2,FL2-A,FL1-A,1,0.2,0.1,1", ("FL2-A", "FL1-A")),
        ("2,3,2,100,20,10,100", ("FL2-A", "FL1-A")),
        ("2,FL1-A,FL2-A,1,0,0,1", None),
        ("2,FL1-A,FL2-A", None),
    ],
)
def test_spillover_keywords(read, text, channels):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, keywords={"SPILL": text}))
    assert (table.spillover and table.spillover.channels) == channels
    assert not channels or table.spillover.matrix.tolist() == [[1, 0.2], [0.1, 1]]
    assert not table.notes


def test_spillover_in_supplemental_text(read):
    more = b"/$SPILLOVER/2,FL1-A,FL2-A,1,0.2,0.1,1/"
    content = fcs_bytes(
        EVENTS, CHANNELS, keywords={"$BEGINSTEXT": 1000, "$ENDSTEXT": 999 + len(more)}
    )
    assert read(content.ljust(1000) + more)[0].spillover.channels == ("FL1-A", "FL2-A")


def test_a_matrix_for_other_channels_is_reported(read):
    (table,) = read(fcs_bytes(EVENTS, CHANNELS, spillover=(["A", "B"], [[1, 0.2], [0, 1]])))
    assert table.spillover is None
    assert "not applied" in table.notes[0]


def test_a_damaged_later_data_set_is_reported(read):
    first = fcs_bytes(EVENTS, CHANNELS, followed=True)
    second = fcs_bytes(EVENTS + 1, CHANNELS)
    assert np.array_equal(everything(read(first + second)[1]), EVENTS + 1)
    (table,) = read(first + second[:-20])
    assert "damaged and was left out" in table.notes[0]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"$TOT": 0}, "no events"),
        ({"$TOT": 30}, "20 of its 30 events"),
        ({"$PAR": 2}, "do not match"),
        ({"$MODE": "U"}, "histograms"),
        ({"$BYTEORD": "3,4,1,2"}, "byte order"),
        ({"$DATATYPE": "I", "$P1B": 10}, "10 bits"),
    ],
)
def test_refusals_name_their_cause(read, keywords, cause):
    with pytest.raises(InputError, match=cause):
        read(fcs_bytes(EVENTS, CHANNELS, keywords=keywords))


def test_a_file_cut_anywhere_is_refused(read):
    content = fcs_bytes(EVENTS, CHANNELS)
    for length in range(len(content)):
        with pytest.raises(InputError, match=r"cells\.fcs is (cut short|damaged)"):
            read(content[:length])


@given(
    st.dictionaries(st.integers(0, 340), st.sampled_from(b"0159-/e \0\xff"), min_size=1, max_size=4)
)
@settings(max_examples=300)
def test_garbled_keywords_give_a_table_or_a_message(read, changes):
    content = bytearray(fcs_bytes(EVENTS, CHANNELS, datatype="I", keywords={"$P2E": "4,1"}))
    for position, byte in changes.items():
        content[position] = byte
    try:
        table = read(content)[0]
    except InputError as error:
        assert "cells.fcs" in str(error)
    else:
        assert everything(table).shape == (table.rows, len(table.columns))


def test_reading_a_column_takes_little_more_memory_than_the_column(read):
    (table,) = read(fcs_bytes(np.ones((100_000, 40)), [f"C{n}" for n in range(40)]))
    tracemalloc.start()
    column = table.numbers([3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < column.nbytes + 2 * records.WINDOW_BYTES


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("marker", ["TNF-µ", "Bcl-2 (37 °C)", "CD3/CD28 $1"])
def test_a_marker_keeps_its_name_in_either_encoding(read, marker, encoding):
    name = marker.replace("/", "//").encode(encoding)
    room = "x" * len(name)
    content = fcs_bytes(EVENTS, CHANNELS, markers=["", room, "CD4"])
    (table,) = read(content.replace(room.encode(), name))
    assert table.columns[1].name == marker
