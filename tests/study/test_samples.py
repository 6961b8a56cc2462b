import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgewise.core.errors import InputError
from edgewise.study.detect.file_names import guess_labels
from tests.reading.fcs_writer import write_fcs
from tests.study.making import cells, check, inspected, prepared, saved, strongest


@pytest.mark.parametrize(
    ("files", "conditions", "donors"),
    [
        (
            "x_patient1_BCR-XL x_patient1_Ref x_patient2_ref",
            "BCR-XL Ref Ref",
            "patient1 patient1 patient2",
        ),
        ("CNS_Mock_01 CNS_Mock_02 CNS_WNV_D7_01", "Mock Mock WNV_D7", "- - -"),
        ("D1_stim D1_unstim D2_stim", "stim unstim stim", "D1 D1 D2"),
        ("spleen_D0 spleen_D7 spleen_D14", "D0 D7 D14", "- - -"),
        ("donorA-ctrl donorB-ctrl donorA-LPS", "ctrl ctrl LPS", "donorA donorB donorA"),
        ("ctrl1 ctrl2 stim1 stim2", "ctrl ctrl stim stim", "- - - -"),
        ("IL2 IL4 IL6", "IL2 IL4 IL6", "- - -"),
        ("sample1 sample2", "- -", "- -"),
        ("Specimen_001_A1_A01 Specimen_001_B2_B02", "- -", "- -"),
        ("ctrl/mouse1 ctrl/mouse2 drug/mouse3", "ctrl ctrl drug", "mouse1 mouse2 mouse3"),
        ("alone_stim", "-", "-"),
    ],
)
def test_labels_are_guessed_from_file_names(files, conditions, donors):
    guesses = guess_labels([f"{name}.fcs" for name in files.split()])
    assert [guess.get("condition", "-") for guess in guesses] == conditions.split()
    assert [guess.get("donor", "-") for guess in guesses] == donors.split()


@given(
    st.lists(st.text("aD1 _-./()", min_size=1, max_size=10), min_size=1, max_size=5, unique=True)
)
def test_any_file_names_give_distinct_samples(names):
    assert len({guess["sample"] for guess in guess_labels(names)}) == len(names)


@given(
    st.integers(0, 1000),
    st.sets(
        st.sampled_from(["Sample", "treatment", "patient_id", "batch", "cell_type"]),
        min_size=1,
        max_size=3,
    ),
)
def test_every_combination_of_labels_is_centred_apart(seed, labels):
    rng, frame, labels = np.random.default_rng(seed), cells(300, seed=seed), sorted(labels)
    for label in labels:
        level = rng.integers(2, size=300)
        frame[label] = np.array(["p", "q"])[level]
        frame[list("abcd")] += 5 * level[:, None]
    result = prepared(frame, transform="none", robust=False)
    centred = frame[list("abcd")] - frame.groupby(labels).transform("mean")
    np.testing.assert_allclose(result.correlation(), centred.corr(), atol=1e-9)
    assert len({sample.name for sample in result.samples}) == 2 ** len(labels)
    assert result.degrees_of_freedom == 300 - 2 ** len(labels)
    assert len({s.origin for s in result.samples}) == 2 ** len(set(labels) - {"cell_type"})


def shifted_blocks():
    values = np.random.default_rng(0).normal(size=(1500, 4)) + np.repeat([0, 3, 1], 500)[:, None]
    return pd.DataFrame(values, columns=list("abcd"))


@pytest.mark.parametrize("labels", [["gut", "lung", "skin"], [0.0, 2.5, 10.0]])
def test_a_label_under_any_name_is_not_pooled(labels):
    result = prepared(shifted_blocks().assign(whatever=np.repeat(labels, 500)))
    assert [sample.count for sample in result.samples] == [500] * 3
    assert strongest(result) < 0.1


def test_further_labels_split_files_without_replacing_their_conditions(tmp_path):
    extra = {"dose": [0.1, 1, 10, 10] * 50, "flag": [0, 0, 0, 1] * 50}
    files = saved(tmp_path, ctrl=cells(seed=1).assign(**extra), stim=cells(seed=2).assign(**extra))
    result = prepared(files)
    assert result.markers == tuple("abcd")
    assert [sample.condition for sample in result.samples] == ["ctrl"] * 4 + ["stim"] * 4


def test_spellings_of_one_label_are_one_condition():
    typed = ["Ctrl", "ctrl.", "ＣＴＲＬ", "Aa", "AA", "1 0", "10"]  # noqa: RUF001
    result = prepared(cells(140).assign(condition=typed * 20))
    counts = {sample.condition: sample.count for sample in result.samples}
    assert counts == {"Ctrl": 60, "Aa": 20, "AA": 20, "1 0": 20, "10": 20}


def test_stacked_samples_with_no_label_are_not_pooled():
    result = prepared(shifted_blocks())
    assert [sample.count for sample in result.samples] == [500] * 3
    assert strongest(result) < 0.1
    named = prepared(shifted_blocks(), transform="none", robust=False)
    assert len(named.samples) == 1
    assert "rows 501 and 1001" in named.notes[0].text


def test_a_table_sorted_by_a_marker_is_one_sample():
    assert len(prepared(cells(2000).sort_values("a")).samples) == 1


def test_pooling_must_be_asked_for_and_is_warned_of():
    frame = shifted_blocks().assign(condition=np.repeat(list("xyz"), 500))
    result = prepared(frame, transform="none", robust=False, pool=True)
    np.testing.assert_allclose(result.correlation(), frame[list("abcd")].corr())
    assert result.notes[0].level == "warning"


@pytest.fixture
def tubes(tmp_path):
    return saved(
        tmp_path, **{f"tube{number}": cells(50 + number, seed=number) for number in range(4)}
    )


SHEET = pd.DataFrame(
    {
        "file_name": ["TUBE0.fcs", "tube1", "data/tube2.csv", "tube3.csv"],
        "sample_id": ["r1", "s1", "r2", "s2"],
        "condition": ["Ref", "Stim", "Ref", "Stim"],
        "patient_id": ["P1", "P1", "P2", "P2"],
        "Sex": ["f", "f", "m", "m"],
    }
)


def test_a_sample_sheet_labels_files_and_the_recipe_edits_it(tubes):
    result = prepared(tubes, {"samples": SHEET}, sheet={"tube3.csv": {"donor": "P3"}})
    assert [(s.name, s.condition, s.donor, s.count) for s in result.samples] == [
        ("r1", "Ref", "P1", 50),
        ("s1", "Stim", "P1", 51),
        ("r2", "Ref", "P2", 52),
        ("s2", "Stim", "P3", 53),
    ]


@pytest.mark.parametrize(
    ("recipe", "kept"),
    [
        ({"where": {"Condition": "stim"}}, ["s1", "s2"]),
        ({"where": {"donor": "p2", "condition": ["Ref"]}}, ["r2"]),
        ({"where": {"patient_id": "P1"}}, ["r1", "s1"]),
        ({"where": {"sex": "M"}}, ["r2", "s2"]),
        ({"skip": ["tube0.csv", "s2"]}, ["s1", "r2"]),
    ],
)
def test_filters_on_the_sample_sheet(tubes, recipe, kept):
    assert [sample.name for sample in prepared(tubes, {"samples": SHEET}, **recipe).samples] == kept


def test_a_sample_sheet_labels_the_samples_within_one_table():
    frame = cells(200).assign(sample=["r1", "s1", "r2", "s2"] * 50)
    result = prepared(frame, {"samples": SHEET.drop(columns="file_name")})
    assert [sample.donor for sample in result.samples] == ["P1", "P1", "P2", "P2"]


def test_files_that_the_sheet_lacks_are_reported(tubes):
    assert "tube3.csv" in check(inspected(tubes, {"samples": SHEET[:3]}), "unlisted-sample").text
    with pytest.raises(InputError, match="lists none of the data"):
        prepared(tubes, {"samples": SHEET.assign(file_name=list("wxyz"))})


@pytest.mark.parametrize("value", [1, "1", 1.0, True, "true"])
def test_overlapping_indicators_leave_several_conditions(value):
    frame = cells(300).assign(stim=np.repeat([1, 1, 0], 100), inhibitor=np.repeat([0, 1, 0], 100))
    frame = frame.rename(columns={"stim": "cd3"})
    assert [s.condition for s in prepared(frame).samples] == ["cd3", "cd3+inhibitor", "none"]
    both = prepared(frame, where={"CD3": value})
    assert [sample.condition for sample in both.samples] == ["cd3", "cd3+inhibitor"]
    assert prepared(frame, where={"condition": "cd3"}).count == 100


def test_a_range_gate_keeps_exactly_the_cells_inside():
    frame = cells(1000).assign(Time=np.arange(1000) * 0.5)
    ranges = {"a": {"low": -1, "high": 0.5}, "time": {"low": 100}}
    inside = frame[frame["a"].between(-1, 0.5) & (frame["Time"] >= 100)][list("abcd")]
    result = prepared(frame, ranges=ranges, transform="none", robust=False)
    np.testing.assert_allclose(result.correlation(), inside.corr())
    assert inspected(frame, ranges=ranges).sheet[0].kept == result.count == len(inside)


def test_staining_controls_are_left_out_of_a_folder(tmp_path):
    names = [
        "Compensation Controls_PE Stained Control",
        "Specimen_001_Unstained",
        "Specimen_001_LPS",
    ]
    for seed, name in enumerate(names):
        write_fcs(
            tmp_path / f"{name}.fcs",
            np.exp(5 + cells(seed=seed)),
            ["PE-A", "APC-A", "FITC-A", "SSC-A"],
        )
    assert [sample.name for sample in prepared(tmp_path).samples] == ["Specimen_001_LPS"]


def test_many_tiny_samples_give_no_link():
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.normal(size=(3000, 12))).add_prefix("m").assign(well=np.arange(3000) // 8)
    )
    assert strongest(prepared(frame)) < 0.08
