import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgewise.core.errors import InputError
from edgewise.reading.reference import read_names, read_reference
from edgewise.reading.sources import read_sources
from edgewise.study.factors import in_order
from tests.study.making import cells, check, inspected

CELLS = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 5.0]})
CHAIN = [("raf", "mek"), ("mek", "erk")]


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("studies/bodenmiller_bcrxl/panel.csv", "panel"),
        ("studies/bodenmiller_bcrxl/sample_table_bodenmiller_2012.csv", "samples"),
        ("studies/wnv_mouse_cns/sample.details.csv", "samples"),
        ("ecoli/precise/sample_table.csv", "samples"),
        ("ecoli/precise/gene_table.csv", "names"),
        ("ecoli/precise/trn.csv", "reference"),
        ("ecoli/regulondb/network_tf_gene.txt", "reference"),
        ("ecoli/m3d/tf_reference_adjacency.csv", "reference"),
        ("sachs/sachs.2005.ground.truth.graph.txt", "reference"),
        ("fcs/bd_lsr2_compensation.csv", "spillover"),
        ("ecoli/m3d/tf_expression_40x153.csv", None),
        ("studies/exports/flowjo_statistics_table.csv", None),
    ],
)
def test_real_files_are_recognised(shared, path, kind):
    reading = read_sources([CELLS, shared / path])
    assert list(reading.side_files) == ([kind] if kind else [])
    assert len(reading.tables) == (1 if kind else 2)


@pytest.mark.parametrize(
    ("path", "arcs"),
    [
        ("sachs/sachs.2005.ground.truth.graph.txt", 20),
        ("sachs/bnlearn_17_edges.csv", 17),
        ("ecoli/m3d/tf_reference_adjacency.csv", 220),
    ],
)
def test_real_references_have_their_published_size(shared, path, arcs):
    assert len(read_reference(shared / path).pairs) == arcs


def test_regulondb_equals_its_first_two_columns(shared):
    path = shared / "ecoli" / "regulondb" / "network_tf_gene.txt"
    rows = [line.split("\t") for line in path.read_text().splitlines() if line[:1] != "#"]
    assert set(read_reference(path).pairs) == {(a, b) for a, b, *_ in rows if a != b}


@pytest.mark.parametrize(
    "text",
    [
        "from,to\nraf,mek\nmek,erk\nmek,erk\nerk,erk\n",
        "Known links\n\nweight;Target;Source\n0,5;mek;raf\n1;erk;mek\n",
        "raf\tmek\nmek\terk\n",
        "#node1\tnode2\tscore\nraf\tmek\t0.9\nmek\terk\t0.8\n",
        "raf --> mek\nerk <- mek\n",
        "raf->mek\nmek→erk\n",
        "raf pp mek\nmek activates erk\n",
        "raf\tmek\t1\nmek\terk\t1\nraf\terk\t0\n",
        ",raf,mek,erk\nraf,0,1,0\nmek,0,0,1\nerk,0,0,0\n",
        "raf,mek,erk\n0,1,0\n1,0,1\n0,1,0\n",
        "erk,mek,raf,gene\n0,1,0,RAF\n1,0,0,MEK\n0,0,0,ERK\n",
        "1)regulatorId\t2)regulatorName\t3)regulatedId\t4)regulatedName\nR1\traf\tG1\tmek\nR2\tmek\tG2\terk\n",
    ],
)
def test_every_spelling_of_a_reference(write, text):
    assert read_reference(write(text)).pairs == CHAIN
    assert read_sources([CELLS, write(text)]).reference.pairs == CHAIN


def test_sif_lines_may_have_several_targets_or_none(write):
    pairs = read_reference(write("a binds-to b c\nd\n", "net.sif")).pairs
    assert pairs == [("a", "b"), ("a", "c")]


@given(
    st.lists(
        st.tuples(*[st.from_regex(r"[A-Z][a-z]?[0-9]([-/][a-z0-9])?", fullmatch=True)] * 2),
        min_size=1,
        unique=True,
    ).filter(lambda pairs: all(a != b for a, b in pairs)),
    st.sampled_from(["{},{}", "{}\t{}", "{} --> {}", "{} pp {}"]),
)
def test_any_pairs_read_back(write, pairs, line):
    assert read_reference(write("\n".join(line.format(*pair) for pair in pairs))).pairs == pairs


def test_a_reference_from_a_data_frame():
    assert read_reference(pd.DataFrame(CHAIN, columns=["from", "to"])).pairs == CHAIN


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C\n1,0.2,0\n0.1,1,0\n0,0,1\n",
        ",A :: CD3,B :: CD4,C\nA :: CD3,1,0.2,0\nB :: CD4,0.1,1,0\nC,0,0,1\n",
        "Dye;A;B;C\nC;0;0;100\nB;10,0;100;0\nA;100;20,0;\n",
        ",A,B,C\nA,1,0.2,0\nB,0.1,1,0\n",
        "Matrix 1\n<\t>\nA\tB\tC\n1\t0.2\t0\n0.1\t1\t0\n0\t0\t1\n",
        "Dye,A,B,C\n,1,0.2,0\n,0.1,1,0\n,0,0,1\n",
        "A,B,C,Dye\n100%,20%,0%,a\n10%,100%,0%,b\n0%,0%,100%,c\n",
    ],
)
def test_every_spelling_of_a_spillover_matrix(write, text):
    spillover = read_sources([CELLS], attachments={"spillover": write(text)}).spillover
    assert spillover.channels == ("A", "B", "C")
    np.testing.assert_allclose(spillover.matrix, [[1, 0.2, 0], [0.1, 1, 0], [0, 0, 1]])
    assert read_sources([CELLS, write(text)]).spillover.channels == ("A", "B", "C")


def test_a_gap_in_a_spillover_matrix_is_named(write):
    reading = read_sources([CELLS, write(",A,B\nA,1,#REF!\nB,0.1,1\n")])
    assert "from A into B is not a number" in reading.problems[0].message


@pytest.mark.parametrize(("own", "fault"), [("", "of a for itself"), ("n/a", "from a into a")])
def test_a_matrix_with_one_slip_is_no_sample_and_the_slip_is_named(write, own, fault):
    matrix = write(f",a,b,c\na,{own},20,0\nb,10,100,0\nc,0,0,100\n")
    found = inspected([cells(markers="abc"), matrix])
    assert len(found.files) == 1
    assert fault in check(found, "question").text


@pytest.mark.parametrize(
    "doses", [("0", "2,5", "1.500,5"), ("0", "2.5", "1,500.5"), ("0", "\uff12.5", "1 500.5")]
)
def test_a_sample_sheets_numbers_get_one_spelling(write, doses):
    rows = "".join(f"{at}.fcs\t0{at}\t{dose}\n" for at, dose in enumerate(doses))
    sheet = read_sources([CELLS, write(f"file\tdonor\tdose\n{rows}")]).samples
    assert sheet.columns["dose"] == ["0", "2.5", "1500.5"]
    assert sheet.columns["donor"] == ["00", "01", "02"]


def test_a_dose_that_could_be_two_amounts_is_put_in_no_order():
    assert in_order(["10", "1,5", "100"]) == ["1,5", "10", "100"]
    assert in_order(["10", "1,500", "100"]) is None


def test_a_correlation_matrix_is_not_taken_for_spillover(write):
    assert len(read_sources([write(",A,B\nA,1,0.3\nB,0.3,1\n")]).tables) == 1


def test_a_sample_sheet_keeps_its_text(write):
    text = "Study 4\n\npatient_id;file_name;condition\n01;a.fcs;None\n#2;b.fcs;NA\n"
    sheet = read_sources([CELLS, write(text)]).samples
    assert sheet.key == "file_name"
    assert sheet.columns["patient_id"] == ["01", "#2"]
    assert sheet.columns["condition"] == ["None", ""]


@pytest.mark.parametrize(("delimiter", "label"), [(",", "day 3"), ("\t", "IL-2,5"), (",", "a;1")])
def test_a_label_is_not_split_at_another_delimiter(write, delimiter, label):
    rows = [["file name", "condition"], *([f"{n}.fcs", label] for n in range(40))]
    sheet = read_sources([CELLS, write("\n".join(map(delimiter.join, rows)))]).samples
    assert sheet.columns["condition"] == [label] * 40


def test_a_panel_sheet(write):
    text = "Antigen;Channel;Role;Cofactor\nCD3;Nd142Di;type;7,5\n;Ir191Di;\uff4eone;-\n"
    rows = [
        tuple(row.model_dump().values()) for row in read_sources([CELLS, write(text)]).panel.rows
    ]
    assert rows == [("Nd142Di", "CD3", "type", 7.5), ("Ir191Di", "", "none", None)]


@pytest.mark.parametrize("text", ["crp\nfnr\n", "Regulator\ncrp\nfnr\ncrp\n", "crp, fnr"])
def test_lists_of_names(write, text):
    assert read_names(write(text)) == ["crp", "fnr"]


@pytest.mark.parametrize("text", ["symbol,gene_id\nthrL,b1\nNA,b2\n", "b1\tthrL\n"])
def test_identifiers_and_their_names(write, text):
    assert read_sources([CELLS], attachments={"names": write(text)}).names == {"b1": "thrL"}


def test_notes_are_no_side_file(write):
    reading = read_sources(
        [CELLS, write("Cells were stained on Monday\nCells were run a day later\n")]
    )
    assert not reading.side_files
    assert [problem.file for problem in reading.problems] == ["side.txt"]


def test_an_attachment_outranks_a_dropped_file_and_must_be_of_its_kind(write):
    dropped, attached = write("from,to\na,b\n", "old.csv"), write("from,to\nb,c\n", "new.csv")
    reading = read_sources([CELLS, dropped], attachments={"reference": attached})
    assert reading.reference.pairs == [("b", "c")]
    assert [problem.file for problem in reading.problems] == ["old.csv"]
    for kind in ("panel", "spillover", "gates"):
        with pytest.raises(InputError, match=r"new\.csv"):
            read_sources([CELLS], attachments={kind: attached})
