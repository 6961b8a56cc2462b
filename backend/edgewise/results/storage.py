"""A network as one file: a zip of JSON and NumPy arrays. Nothing in it is pickled."""

import json
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from pydantic import TypeAdapter

from edgewise.core.errors import InputError
from edgewise.results.migrations import MIGRATIONS
from edgewise.results.network import Network
from edgewise.results.packing import packed, unpacked

FORMAT_VERSION = len(MIGRATIONS) + 1


@cache
def _adapter() -> TypeAdapter[Network]:
    return TypeAdapter(Network)


def write_network(network: Network, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {}
    text = _adapter().dump_json(network, context=arrays)
    header = {"format_version": np.array(FORMAT_VERSION), "network": np.frombuffer(text, np.uint8)}
    write_arrays(header | packed(arrays), file)


def write_arrays(arrays: dict[str, Any], file: BinaryIO) -> None:
    """As `np.savez`, but text and mostly zero draws are compressed. Other numbers gain little."""
    with ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in arrays.items():
            archive.compression = ZIP_DEFLATED if _is_plain(array) else ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _is_plain(array: Any) -> bool:
    return array.dtype.kind != "f" or np.count_nonzero(array) < 0.6 * array.size


def read_network(path: Path) -> Network:
    try:
        with np.load(path, allow_pickle=False) as stored:
            arrays = unpacked(dict(stored))
        version, network = int(arrays["format_version"]), json.loads(arrays["network"].tobytes())
    except (ValueError, TypeError, KeyError, EOFError, BadZipFile):
        raise InputError(f"{path.name} is not a network that Edgewise saved.") from None
    if version > FORMAT_VERSION:
        raise InputError("This result was saved by a newer Edgewise. Upgrade to open it.")
    for migrate in MIGRATIONS[version - 1 :]:
        migrate(network, arrays)
    return _adapter().validate_json(json.dumps(network), context=arrays)
