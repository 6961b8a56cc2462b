"""AnnData, and the matrices of 10x Genomics as a folder or as HDF5."""

import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import Limits
from edgewise.reading.assembled import Layer, Layered, MatrixTable
from edgewise.reading.files import NamedFile
from edgewise.reading.frames import FrameTable
from edgewise.reading.sheets import TextSheet
from edgewise.reading.stored import ROW_ID, check_size

# A zero takes up to eight bytes here, and two in text.
BINARY_SLACK = 4
PROTEINS = re.compile(r"prot|antibod|adt|cite", re.I)
MARKET_PART = re.compile(r"(.*?)(matrix\.mtx|features\.tsv|genes\.tsv|barcodes\.tsv)(\.gz)?", re.I)
# Beside these two, feature types name guides, peaks and the tags of pooled samples.
MEASURED_TYPES = re.compile(rf"gene|rna|gex|{PROTEINS.pattern}", re.I)


def is_anndata(data: object) -> bool:
    """Whoever holds one has imported the library, so nobody else pays for it."""
    return "anndata" in sys.modules and isinstance(data, sys.modules["anndata"].AnnData)


def read_anndata(data: Any, name: str) -> Layered:
    data = data.to_memory() if data.isbacked else data
    matrices = {"X": (data.X, data.var)} | {k: (v, data.var) for k, v in data.layers.items()}
    if data.raw is not None:
        matrices["raw" if "raw" not in matrices else "raw.X"] = data.raw.X, data.raw.var
    layers: dict[str, Layer] = {}
    for key, (values, features) in matrices.items():
        if values is not None and values.shape[1]:
            layers |= _by_type(name, key, values, feature_names(features), feature_types(features))
    for key, values in data.obsm.items():
        if PROTEINS.search(key) and not re.search("umap|pca|tsne", key, re.I):
            layers[key] = Layer(MatrixTable(name, values, _proteins(values, data.uns)), True)
    if not layers or not data.n_obs:
        raise InputError(f"{name} holds no measurements in X, layers or obsm.")
    annotation = data.obs.set_axis(pd.Index(data.obs_names, name=ROW_ID))
    if "spatial" in data.obsm:
        x, y = np.asarray(data.obsm["spatial"]).T[:2]
        annotation = annotation.assign(spatial_x=x, spatial_y=y)
    return Layered(FrameTable(annotation.reset_index(allow_duplicates=True), name), layers)


def read_hdf5(file: NamedFile, limits: Limits) -> Layered:
    import h5py

    with _readable(file.name), h5py.File(file.path) as root:
        _check_contents(root, file, limits)
        if "obs" in root and "var" in root and "mod" not in root:
            import anndata

            with warnings.catch_warnings(action="ignore"):  # about older layouts
                return read_anndata(anndata.read_h5ad(file.path), file.name)
        groups = [g for g in root.values() if isinstance(g, h5py.Group) and "barcodes" in g]
        if groups:
            return _read_10x_group(groups[0], file.name)
    raise InputError(
        f"{file.name} is an HDF5 file, but neither AnnData nor a 10x matrix, and Edgewise does "
        "not read it. Save it as .h5ad or CSV."
    )


def market_sets(files: Sequence[NamedFile]) -> dict[str, dict[str, NamedFile]]:
    """The matrix, features and barcodes that share a folder and a prefix, by that prefix."""
    sets: dict[str, dict[str, NamedFile]] = {}
    for file in files:
        if match := MARKET_PART.fullmatch(file.name):
            part = match[2].lower().partition(".")[0].replace("genes", "features")
            sets.setdefault(match[1], {})[part] = file
    return {prefix: parts for prefix, parts in sets.items() if "matrix" in parts}


def market_name(prefix: str) -> str:
    """Cell Ranger names every sample's folder alike, so the folder above names the sample."""
    plain = re.sub(r"(?<=.)/(outs/)?filtered_\w+_bc_matri\w+/?$", "", prefix).rstrip("/_.-")
    return plain if PurePosixPath(plain).name else "matrix"


def read_market(parts: Mapping[str, NamedFile], name: str, limits: Limits) -> Layered:
    from scipy.io import mminfo, mmread

    if len(parts) < 3:
        raise InputError(
            f"{name} has a matrix.mtx without its features.tsv and barcodes.tsv. Give all three."
        )
    features, barcodes = (
        pd.DataFrame(filter(any, TextSheet(parts[part].path, name).rows()))
        for part in ("features", "barcodes")
    )
    with _readable(name):
        genes, cells, entries = mminfo(parts["matrix"].path)[:3]
        if (genes, cells) != (len(features), len(barcodes)):
            raise InputError(
                f"{name}: the matrix has {genes:,} features in {cells:,} cells, but the lists "
                f"name {len(features):,} and {len(barcodes):,}. Give the three files of one run."
            )
        check_size(name, cells, genes, limits)
        if entries > parts["matrix"].path.stat().st_size:
            raise ValueError("more entries than bytes")
        values = mmread(parts["matrix"].path).T
    names = features[min(1, features.shape[1] - 1)]
    return _counted(name, values, list(barcodes[0]), list(names), features.get(2))


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, LimitError, MemoryError):
        raise
    except Exception:  # the libraries raise many kinds, and anndata some of its own
        raise InputError(f"{name} is cut short or damaged. Copy or save it again.") from None


def _check_contents(root: Any, file: NamedFile, limits: Limits) -> None:
    """HDF5 can point to other files of the server, and packs zeros a thousandfold."""
    import h5py

    links: dict[str, Any] = {}
    root.visititems_links(links.__setitem__)
    inside = [root[path] for path, link in links.items() if isinstance(link, h5py.HardLink)]
    arrays = [entry for entry in inside if isinstance(entry, h5py.Dataset)]
    if any(isinstance(link, h5py.ExternalLink) for link in links.values()) or any(
        array.external or array.is_virtual for array in arrays
    ):
        raise InputError(f"{file.name} keeps data in other files. Save it as one file.")
    unpacked = sum(array.nbytes for array in arrays if array.shape)
    limits.check_unpacked(file.name, unpacked, BINARY_SLACK * file.path.stat().st_size)


def _read_10x_group(group: Any, name: str) -> Layered:
    from scipy.sparse import csr_array

    def texts(key: str) -> list[str]:
        return list(group[key].asstr("utf-8")[:])

    genes, cells = group["shape"][:]
    values = csr_array((group["data"][:], group["indices"][:], group["indptr"][:]), (cells, genes))
    if "features" not in group:  # before Cell Ranger 3
        return _counted(name, values, texts("barcodes"), texts("gene_names"), None)
    types = texts("features/feature_type")
    return _counted(name, values, texts("barcodes"), texts("features/name"), types)


def _counted(name: str, values: Any, barcodes: list[str], names: list[str], types: Any) -> Layered:
    annotation = FrameTable(pd.DataFrame({ROW_ID: barcodes}), name)
    annotation.of_cells = True
    return Layered(annotation, _by_type(name, "X", values, names, types))


def _by_type(name: str, key: str, values: Any, names: list[str], types: Any) -> dict[str, Layer]:
    types = np.asarray([] if types is None else types, str)
    measured = list(filter(MEASURED_TYPES.search, pd.unique(types)))
    proteins = bool(measured and PROTEINS.search(measured[0]))
    whole = MatrixTable(name, values, names, genes=bool(measured) and not proteins)
    if hasattr(whole.values, "check_format"):  # SciPy trusts the indices, and would crash
        whole.values.check_format(full_check=True)
    if not measured or len(set(types)) < 2:
        return {key: Layer(whole, proteins)}
    layers = {}
    for kind in measured:
        own, proteins = np.flatnonzero(types == kind), bool(PROTEINS.search(kind))
        label = ("antibodies" if proteins else "genes") + ("" if key == "X" else f" ({key})")
        matrix = MatrixTable(name, whole.values[:, own], [names[at] for at in own], not proteins)
        layers[label] = Layer(matrix, proteins)
    return layers


def feature_types(features: pd.DataFrame) -> pd.Series | None:
    return next((features[c] for c in features if str(c).startswith("feature_type")), None)


def feature_names(features: pd.DataFrame) -> list[str]:
    """Symbols, where the index holds Ensembl identifiers or mere numbers."""
    names = features.index.astype(str)
    if names.str.fullmatch(r"ENS\w+[.\d]*|\d+").all():
        for column in features:
            if re.search("symbol|name|marker", str(column), re.I):
                return list(features[column].astype(object).fillna(names.to_series(features.index)))
    return list(names)


def _proteins(values: Any, notes: Mapping[str, Any]) -> list[str]:
    if isinstance(values, pd.DataFrame):
        return list(values.columns)
    width = values.shape[1]
    lists = (
        list(names)
        for key, names in notes.items()
        if PROTEINS.search(key) and isinstance(names, list | np.ndarray) and len(names) == width
    )
    return next(lists, [f"Protein {number + 1}" for number in range(width)])
