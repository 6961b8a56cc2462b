import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

import edgewise
from tests.study.making import cells, check, inspected, prepared, roles

ANTIBODIES = ["CD3", "CD4", "pERK", "pAKT"]
GENES = [f"GENE{number}" for number in range(250)]
BARCODES = ["".join(row) for row in np.random.default_rng(0).choice(list("ACGT"), (300, 16))]


def proteins():
    return np.exp(cells(300, ANTIBODIES) + 5).round()


def transcripts():
    """The first three genes vary from cell to cell, and the others only with depth."""
    random = np.random.default_rng(1)
    rates = np.outer(np.exp(random.normal(0, 0.4, 300)), random.gamma(1, 2, 250))
    rates[:, :3] = 5 * np.exp(random.normal(0, 1, (300, 3)))
    return sparse.csr_matrix(random.poisson(rates))


def annotated(values, names, **more):
    return anndata.AnnData(values, pd.DataFrame(index=BARCODES), pd.DataFrame(index=names), **more)


def write_10x(folder, form):
    matrix = sparse.hstack([transcripts(), proteins().to_numpy(int)], format="csr")
    names = GENES + [f"{name}_TotalSeqB" for name in ANTIBODIES]
    types = ["Gene Expression"] * 250 + ["Antibody Capture"] * 4
    if form == "h5":
        with h5py.File(folder / "run.h5", "w") as file:
            arrays = {part: getattr(matrix, part) for part in ("data", "indices", "indptr")}
            arrays |= {"shape": [254, 300], "barcodes": np.array(BARCODES, "S")}
            arrays |= {"features/name": np.array(names, "S")}
            arrays |= {"features/feature_type": np.array(types, "S")}
            for name, values in arrays.items():
                file[f"matrix/{name}"] = values
        return
    with gzip.open(folder / "matrix.mtx.gz", "wb") as stream:
        mmwrite(stream, matrix.T)
    (folder / "barcodes.tsv").write_text("\n".join(BARCODES))
    features = pd.DataFrame({"name": names, "type": types})
    features.to_csv(folder / "features.tsv.gz", sep="\t", header=False)


def assert_gives_the_proteins(data):
    found, expected = prepared(data), prepared(proteins())
    assert list(found.markers) == ANTIBODIES
    np.testing.assert_allclose(found.correlation(), expected.correlation(), atol=1e-5)


@pytest.mark.parametrize("form", ["folder", "h5"])
def test_10x_gives_its_antibodies_or_on_request_its_genes(tmp_path, form):
    write_10x(tmp_path, form)
    assert_gives_the_proteins(tmp_path)
    genes = inspected(tmp_path, most_variable=3)
    assert (genes.layout, sorted(genes.markers)) == ("cells", GENES[:3])
    assert inspected(tmp_path, markers=["gene7", "GENE1"]).markers == ["GENE7", "GENE1"]
    assert len(inspected(tmp_path, measure="genes").markers) == 50


def test_an_incomplete_10x_folder_says_what_it_lacks(tmp_path):
    write_10x(tmp_path, "folder")
    (tmp_path / "barcodes.tsv").unlink()
    with pytest.raises(edgewise.InputError, match=r"without its features\.tsv and barcodes\.tsv"):
        edgewise.inspect(tmp_path)


def test_anndata_gives_the_least_processed_layer_and_proteins_in_obsm(tmp_path):
    values = proteins().to_numpy()
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    assert_gives_the_proteins(annotated(scaled[::-1], ANTIBODIES, layers={"counts": values}))
    both = annotated(transcripts(), GENES, obsm={"protein": proteins().set_axis(BARCODES)})
    both.write_h5ad(tmp_path / "cite.h5ad")
    assert_gives_the_proteins(tmp_path / "cite.h5ad")


def test_layers_that_disagree_need_an_answer():
    values = proteins().to_numpy() + 0.5
    data = annotated(values, ANTIBODIES, layers={"compensated": values @ (np.eye(4) + 0.5)})
    answers = check(inspected(data), "question").remedies
    assert {answer.label for answer in answers} == {"X", "compensated"}


def test_obs_gives_labels_and_no_markers():
    data = annotated(proteins().to_numpy(), ANTIBODIES)
    data.obs = data.obs.assign(
        final_annotation=["T", "B"] * 150, donor=["a"] * 150 + ["b"] * 150, mito=np.arange(300) / 7
    )
    found = roles(inspected(data))
    assert [found[name] for name in data.obs] == ["population", "donor", "ignore"]


def test_results_go_back_into_anndata_and_networkx(tmp_path):
    data = annotated(proteins().to_numpy(), [f"{name}_TotalSeqB" for name in ANTIBODIES])
    network = edgewise.fit(data, "glasso", markers=["pERK", "CD4", "CD3"], robust=False)
    edgewise.annotate(data, network, edgewise.populations(data))
    data.write_h5ad(tmp_path / "out.h5ad")
    again, best = anndata.read_h5ad(tmp_path / "out.h5ad"), network.edges().iloc[0]
    assert {best.source, best.target} == {"CD3", "CD4"}
    links = again.varp["edgewise"].toarray()
    assert links[0, 1] == links[1, 0] == best.partial_correlation
    assert not links[3].any()
    assert again.obs["edgewise_population"].notna().all()
    graph = edgewise.to_networkx(network)
    assert graph["CD3"]["CD4"]["partial_correlation"] == best.partial_correlation
    assert graph.number_of_edges() == network.edges()["selected"].sum()


@pytest.mark.parametrize("form", ["parquet", "feather"])
def test_arrow_files(tmp_path, form):
    getattr(proteins().set_axis(BARCODES), f"to_{form}")(tmp_path / "cells")
    assert_gives_the_proteins(tmp_path / "cells")


@pytest.mark.parametrize("form", ["h5ad", "parquet"])
def test_a_file_cut_short_is_called_so(tmp_path, form):
    path, data = tmp_path / f"cells.{form}", annotated(proteins().to_numpy(), ANTIBODIES)
    data.write_h5ad(path) if form == "h5ad" else proteins().to_parquet(path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(edgewise.InputError, match="cut short"):
        edgewise.inspect(path)


def test_hdf5_may_not_point_to_other_files(tmp_path):
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file["X"] = h5py.ExternalLink("other.h5ad", "X")
    with pytest.raises(edgewise.InputError, match="other files"):
        edgewise.inspect(tmp_path / "a.h5ad")


@pytest.mark.parametrize("name", ["seurat.rds", "cells.loom", "slide.mcd"])
def test_an_unread_format_is_named_as_such(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(range(256)))
    with pytest.raises(edgewise.InputError, match="format that Edgewise does not read"):
        edgewise.inspect(tmp_path / name)


def test_a_matrix_of_mostly_empty_droplets_is_left_out():
    empty = anndata.AnnData(sparse.random(6_000, 250, 0.002, "csr").ceil())
    with pytest.raises(edgewise.InputError, match="Give the filtered matrix"):
        edgewise.fit(empty)
    assert inspected([annotated(transcripts(), GENES), empty], populations="none").kept == 300


@pytest.mark.parametrize(
    ("name", "nodes", "rows"),
    [
        ("10x_citeseq", 14, 1024),
        ("citeseq_pbmc10k_totalvi.h5ad", 14, 200),
        ("cytof_levine32_scyan.h5ad", 32, 280),
        ("scrna_pbmc68k_counts.h5ad", 50, 700),
        ("mcmicro_exemplar-001--unmicst_cell.csv.gz", 9, 3000),
        ("steinbock", 5, 63),
    ],
)
def test_real_files_give_their_markers_and_cells(shared, name, nodes, rows):
    inspection = inspected(shared / "formats" / name, robust=False)
    assert (inspection.ready, len(inspection.markers), inspection.kept) == (True, nodes, rows)
