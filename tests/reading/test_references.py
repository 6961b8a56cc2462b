"""Pathway databases as references, under a biologist's own names."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgewise
from edgewise.core.errors import InputError
from edgewise.exports.methods import reference_sentence
from edgewise.reading.antibodies import genes_of
from edgewise.reading.reference import Reference, read_reference
from edgewise.reading.sources import read_sources
from edgewise.results.estimate import Thresholds
from edgewise.results.reference import match_reference

MARKERS = ["pRaf", "pMEK1/2", "p44/42"]
LINKS = [("RAF1", "MAP2K1"), ("MAP2K1", "MAPK1"), ("MAPK1", "ELK1")]
DOWNLOADS = {
    "OmniPath": ("source\ttarget\tsource_genesymbol\ttarget_genesymbol", "P0{n}\tQ0{n}\t{a}\t{b}"),
    "SIGNOR": (
        "ENTITYA\tTYPEA\tIDA\tENTITYB\tTYPEB\tIDB\tEFFECT\tPMID\t",
        "{a}\tprotein\tP0{n}\t{b}\tprotein\tQ0{n}\tup-regulates\t1234567{n}\t",
    ),
    "STRING": ("#node1\tnode2\tnode1_string_id\tcombined_score", "{a}\t{b}\t9606.ENSP{n}\t0.9"),
    "STRING's API": (
        "stringId_A\tstringId_B\tpreferredName_A\tpreferredName_B\tncbiTaxonId\tscore",
        "9606.ENSP1{n}\t9606.ENSP2{n}\t{a}\t{b}\t9606\t0.9",
    ),
    "BioGRID": (
        "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\t"
        "Systematic Name Interactor A\tSystematic Name Interactor B\t"
        "Official Symbol Interactor A\tOfficial Symbol Interactor B\tPublication Source",
        "10{n}\t64{n}\t23{n}\t-\t-\t{a}\t{b}\tPUBMED:900689{n}",
    ),
    "MITAB": (
        "#ID Interactor A\tID Interactor B\tAlt IDs Interactor A\tAlt IDs Interactor B",
        "entrez gene/locuslink:6{n}\tentrez gene/locuslink:2{n}\t"
        "biogrid:1|entrez gene/locuslink:{a}\tbiogrid:2|entrez gene/locuslink:{b}",
    ),
    "TRRUST": ("", "{a}\t{b}\tActivation\t2380207{n}"),
    "numbered": ("id,Kinase,Substrate", "{n},{a},{b}"),
    "relation": ("A,relation,B", "{a},activates,{b}"),
    "unknown headers": ("id,lab,first,second", "x{n},lab{n},{a},{b}"),
}


def download(write, kind):
    header, row = DOWNLOADS[kind]
    rows = [row.format(n=n, a=a, b=b) for n, (a, b) in enumerate(LINKS, 1)]
    return write("\n".join(filter(None, [header, *rows])) + "\n")


@pytest.fixture(scope="module")
def cells():
    values = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=1)
    return pd.DataFrame(values, columns=MARKERS)


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_a_download_gives_the_links_between_antibodies(write, cells, kind):
    match = match_reference(read_reference(download(write, kind)), MARKERS)
    assert match.pairs.tolist() == [[0, 1], [1, 2]]
    assert match.unmatched == ["ELK1"]
    assert match.directed == (kind not in ("STRING", "STRING's API", "BioGRID", "MITAB"))
    if kind != "unknown headers":
        assert read_sources([cells, download(write, kind)]).reference.pairs == LINKS


@pytest.mark.parametrize(
    ("genes", "spellings"),
    [
        ("mapk1 mapk3", "pERK1/2|p44/42|pErk1-2|ERK1_2_P|PERK|perk12|Phospho-p44/42 MAPK (T202)"),
        ("plcg2", "pPlcg2|pPLCgamma2|PLC_G2_P|p-PLCγ2 (Y759)"),
        ("rps6", "pS6|RIBOSOMAL_S6_P|pS6 S235/236|PS6"),
        ("ptprc", "CD45RA|CD45_89Y|anti-human CD45RO"),
        ("akt1 akt2 akt3", "pakts473|Akt_pS473|AKT123_P"),
        ("syk zap70", "pZAP70/Syk|pZap70-Syk"),
        ("gsk3a gsk3b", "pGSK3α/β"),
        ("cd247 cd3d cd3e cd3g", "CD3_1|CD3 TotalSeqB"),
        ("", "PFN1|PLAT|PRB1|SRC-AS1|APC-A|pTyr|PIP2|Nd142Di|||(|p"),
    ],
)
def test_antibodies_name_their_genes(genes, spellings):
    for name in spellings.split("|"):
        assert genes_of(name, {"apc", "tyr"}) == set(genes.split()), name


def test_a_gene_is_not_taken_for_a_phosphorylated_other():
    pairs = [("PLAT", "PLG"), ("ZAP70", "LAT"), ("PAK1", "AK1")]
    match = match_reference(Reference(name="", pairs=pairs, antibodies=True), ["pLat", "PAK1"])
    assert match.names == [["LAT"], ["PAK1"]]


def test_a_reference_in_the_panels_names_keeps_total_and_phospho_apart(write):
    reference = read_reference(write("STAT3,CD4\npSTAT3,CD8\n"))
    match = match_reference(reference, ["STAT3", "pSTAT3", "CD4", "CD8"])
    assert match.pairs.tolist() == [[0, 2], [1, 3]]


def test_a_reference_stored_by_the_first_release_matches_as_it_did():
    stored = {"name": "known", "pairs": [*LINKS, ("praf", "x")], "aliases": {"x": "p44/42"}}
    assert match_reference(Reference(**stored), MARKERS).pairs.tolist() == [[0, 2]]


@given(st.sets(st.tuples(*[st.sampled_from("abcdUVWX")] * 2), min_size=1), st.integers(0, 2))
def test_paths_pass_only_unmeasured_nodes(pairs, through):
    match = match_reference(Reference(name="", pairs=list(pairs), through=through), list("abcd"))
    known = nx.DiGraph(list(pairs))
    known.add_nodes_from("abcd")
    expected = [
        [i, j]
        for i, a in enumerate("abcd")
        for j, b in enumerate("abcd")
        if a != b and any(nx.all_simple_paths(known.subgraph(f"{a}{b}UVWX"), a, b, through + 1))
    ]
    assert match.arcs.tolist() == expected
    for pair in expected:
        steps = match.path(*pair)
        assert 0 < len(steps) <= through + 1
        assert {(step.source, step.target) for step in steps} <= pairs


def test_the_users_choices_reach_the_table_and_the_methods(write, cells):
    known = download(write, "TRRUST")
    network = edgewise.fit(
        cells, "glasso", reference=known, reference_genes={"pmek1/2": []}, reference_through=1
    )
    (row,) = network.edges().query("in_reference").itertuples()
    assert row.known_path == "RAF1 > MAP2K1 > MAPK1"
    assert row.known_sources == "PMID 23802071 | PMID 23802072"
    assert "through one unmeasured" in reference_sentence(network, Thresholds())
    with pytest.raises(InputError, match="Column 1, Column 2"):
        edgewise.fit(cells, reference=known, reference_columns=["x", "y"])


def test_a_reference_that_matches_nothing_says_so(write, cells):
    known = download(write, "OmniPath")
    network = edgewise.fit(cells, "glasso", reference=known, reference_columns=["Source", "target"])
    assert any("nothing is scored" in note.text for note in network.notes)
    checks = edgewise.inspect(cells, reference=write("from,to\nx,y\n")).checks
    assert any("nothing is scored" in check.text for check in checks)


@pytest.mark.parametrize(
    "file",
    [
        "omnipath_signalling_genesymbols.tsv.gz",
        "omnipathr_enzyme_substrate.csv.gz",
        "omnipath_carnival_sif.tsv.gz",
    ],
)
def test_omnipath_names_bendalls_antibodies(shared, file):
    markers = list(pd.read_csv(shared / "populations/bendall2011_bone_marrow.csv.gz", nrows=0))
    match = match_reference(read_reference(shared / "references" / file), markers)
    pair = [markers.index("pP38"), markers.index("pMAPKAPK2")]
    assert match.holds(np.array([pair]), directed=True)
    assert len(match.pairs) > 20


@pytest.mark.parametrize("paper", ["23,802,071", "23.802.071"])
def test_grouped_numbers_and_padding_leave_a_headerless_reference_whole(tmp_path, paper):
    pairs = [(f"TF{number}", f"G{number}") for number in range(20)]
    rows = [f"{a}\t{b}\tUnknown\t{paper}\n" for a, b in pairs]
    (tmp_path / "links.tsv").write_text("".join(rows).replace("G7", "G7\0"))
    assert sorted(read_reference(tmp_path / "links.tsv").pairs) == sorted(pairs)
