import numpy as np
import pandas as pd
import pytest

from edgewise.core.errors import InputError
from edgewise.reading.table import Column
from edgewise.study.detect.headers import parse_headers
from tests.reading.fcs_writer import write_fcs
from tests.study.making import cells, check, inspected, prepared, roles, saved


def intensities(names, count=300, seed=0):
    return pd.DataFrame(
        np.exp(np.random.default_rng(seed).normal(6, 1, (count, len(names)))), columns=names
    )


@pytest.mark.parametrize(
    ("name", "channel", "marker"),
    [
        ("Comp-PE-A :: Perforin", None, "Perforin"),
        ("FJComp-APC-A", None, "APC-A"),
        ("pSTAT3|Nd146", None, "pSTAT3"),
        ("141Pr_CD45RA", "Pr141Di", "CD45RA"),
        ("CD56_176Yb", "Yb176Di", "CD56"),
        ("Yb176Di_CD56", None, "CD56"),
        ("pS6(Yb172)Dd", None, "pS6"),
        ("CD19 (Nd142Di)", None, "CD19"),
        ("pAKT (v)", "Tb159Di", "pAKT"),
        ("pSTAT6-PerCP-Cy5.5-A", "BL3-A", "pSTAT6"),
        ("CD21;FITC;530/30@488/B", "BL 530/30-A", "CD21"),
        ("BV711 CD11c", None, "CD11c"),
        ("HLA-A", None, "HLA-A"),
        ("HLA-A", "PE-A", "HLA-A"),
        ("Granzyme A", "PE-A", "Granzyme A"),
        ("Cyclin A-PE-A", "YL1-A", "Cyclin A"),
        ("Cd103", None, "Cd103"),
        ("CD112", None, "CD112"),
        ("p44/42", None, "p44/42"),
        ("a|b", None, "a|b"),
        ("a;b", None, "a;b"),
        ("<PE-A>", None, "PE-A"),
        ("<b>a</b>", None, "<b>a</b>"),
    ],
)
def test_marker_names_are_cleaned_of_tags_and_nothing_else(name, channel, marker):
    assert parse_headers([Column(name, "number", channel)])[0].name == marker


def test_only_markers_are_nodes():
    markers = ["CD3", "DNA-PKcs", "TIM-3", "DNAM-1", "Bcl2", "PI3K", "x", "APC", "HLA-A", "HLA-B"]
    others = ["Time", "Event_length", "BC1", "Beads", "Live/Dead", "UMAP_1", "tSNE2", "Blank"]
    sizes = ["DNA1", "Ir193Di"]
    found = roles(inspected(intensities(markers + others + sizes)))
    expected = dict.fromkeys(markers, "marker") | dict.fromkeys(others, "ignore")
    assert found == expected | dict.fromkeys(sizes, "adjust")


def test_identifiers_text_and_indicators_are_told_by_their_values():
    frame = cells(200).assign(
        serial=np.arange(1000, 1400, 2),
        tag=[f"cell {number}" for number in range(200)],
        remark=["x", "y"] * 100,
        drug_on=[0, 1] * 100,
        counts=np.random.default_rng(1).poisson(2, 200),
    )
    assert roles(inspected(frame)) == dict.fromkeys([*"abcd", "counts"], "marker") | {
        "serial": "ignore",
        "tag": "ignore",
        "remark": "ignore",
        "drug_on": "indicator",
    }


def test_a_dye_recorded_twice_is_one_node_and_an_unlabelled_channel_none(tmp_path):
    channels = ["FSC-H", "FSC-A", "FITC-H", "FITC-A", "FITC-W", "PE-A", "PE-H", "APC-A", "GFP-A"]
    labels = ["", "", "CD3", "CD3", "CD3", "CD4", "CD4", "", ""]
    write_fcs(tmp_path / "a.fcs", intensities(channels), channels, markers=labels)
    result = prepared(tmp_path / "a.fcs")
    assert result.markers == ("CD3", "CD4", "GFP-A")
    assert result.channels == ("FITC-A", "PE-A", "GFP-A")
    assert result.covariates == ("FSC-A",)


def test_the_compensated_copy_is_the_node():
    names = ["PE-A :: CD3", "APC-A :: CD4", "Comp-PE-A :: CD3", "Comp-APC-A :: CD4"]
    assert prepared(intensities(names)).channels == ("Comp-PE-A", "Comp-APC-A")


def test_columns_match_across_files_whatever_their_case_and_order(tmp_path):
    first, second = cells(seed=1), cells(seed=2)
    clean = prepared(saved(tmp_path, one=first, two=second))
    shuffled = second[list("dcab")].rename(columns=str.upper)
    mixed = prepared(saved(tmp_path, one=first, two=shuffled))
    assert mixed.markers == tuple("abcd")
    np.testing.assert_allclose(mixed.correlation(), clean.correlation())


def test_a_file_with_another_panel_is_left_out_and_a_missing_column_is_reported(tmp_path):
    files = saved(
        tmp_path, one=cells(seed=1), two=cells(markers="abc", seed=2), three=cells(markers="uvwa")
    )
    found = inspected(files)
    assert found.markers == list("abc")
    assert "three.csv" in check(found, "other-panel").text
    remedy = check(found, "absent-column").remedies[0].recipe
    assert inspected(files, **dict(remedy)).markers == list("abcd")


def test_columns_can_be_chosen_renamed_and_adjusted_for():
    frame = cells(500)
    result = prepared(
        frame,
        markers=["D", "b", "c"],
        adjust="A",
        columns={"b": {"name": "B2"}},
        transform="none",
        robust=False,
    )
    assert result.markers == ("d", "B2", "c")
    design = np.column_stack([np.ones(500), frame["a"]])
    residuals = frame[list("dbc")] - design @ np.linalg.lstsq(design, frame[list("dbc")])[0]
    np.testing.assert_allclose(result.correlation(), residuals.corr())
    assert result.degrees_of_freedom == 498


def test_a_panel_sheet_names_and_chooses_markers():
    names = ["Nd142Di", "Nd144Di", "Sm147Di", "Yb172Di", "Ir191Di"]
    sheet = pd.DataFrame(
        {
            "fcs_colname": ["Nd142Di", "Nd144Di", "Sm147Di", "Ir191Di"],
            "antigen": ["CD3", "pS6", "spare", "DNA"],
            "marker_class": ["type", "state", "none", "none"],
        }
    )
    result = prepared(intensities(names), {"panel": sheet})
    assert (result.markers, result.covariates) == (("CD3", "pS6"), ("DNA",))


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"markers": ["a", "bb"]}, "no column “bb”.*Did you mean b"),
        ({"markers": ["a"]}, "at least two markers"),
        ({"markers": ["a", "note"]}, "note holds text"),
        ({"ranges": {"note": {"low": 1}}}, "note holds text"),
        ({"where": {"colour": "red"}}, "no column “colour”"),
        ({"where": {"note": "z"}}, "Choose among x and y"),
        ({"ranges": {"a": {"low": 99}}}, "No cell passes"),
        ({"gate": "T cells"}, "needs a FlowJo workspace"),
        ({"compensate": True}, "no spillover matrix"),
        ({"transform": "log"}, "no logarithm"),
    ],
)
def test_a_recipe_that_does_not_fit_the_data_is_explained(recipe, words):
    frame = cells().assign(note=["x", "y"] * 100)
    with pytest.raises(InputError, match=words):
        prepared(frame, **recipe)
    found = inspected(frame, **recipe)
    assert not found.ready
    assert found.panel
