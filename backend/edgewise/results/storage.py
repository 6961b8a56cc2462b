"""A network as one file: a zip of JSON and NumPy arrays. Nothing in it is pickled."""

from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pydantic import TypeAdapter

from edgewise.core.errors import InputError
from edgewise.results.network import Network

FORMAT_VERSION = 1


@cache
def _adapter() -> TypeAdapter[Network]:
    return TypeAdapter(Network)


def write_network(network: Network, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {}
    text = _adapter().dump_json(network, context=arrays)
    np.savez(
        file,
        allow_pickle=False,
        format_version=FORMAT_VERSION,
        network=np.frombuffer(text, np.uint8),
        **arrays,
    )


def read_network(path: Path) -> Network:
    with np.load(path, allow_pickle=False) as arrays:
        if arrays["format_version"] > FORMAT_VERSION:
            raise InputError("This result was saved by a newer Edgewise. Upgrade to open it.")
        return _adapter().validate_json(arrays["network"].tobytes(), context=arrays)
