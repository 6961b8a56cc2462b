"""The studies and networks that a child keeps open from one task to the next."""

import gc
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from edgewise.core.limits import Limits
from edgewise.core.progress import Progress, silent
from edgewise.reading.reference import Reference
from edgewise.reading.sources import NamedFile
from edgewise.results.network import Network
from edgewise.results.storage import read_network
from edgewise.study.study import Study, open_study

Json = dict[str, Any]
NETWORK_BYTES = 6 * 10**8
_studies: LRUCache = LRUCache(2)
_networks: LRUCache = LRUCache(NETWORK_BYTES, getsizeof=lambda held: held[1])


@cached(_studies, key=lambda described, progress=silent: json.dumps(described))
def study(described: Json, progress: Progress = silent) -> Study:
    """A `reference` here, even null, overrules one among the files."""
    named = [(NamedFile(Path(path), name), kind) for path, name, kind in described["files"]]
    opened = open_study(
        [file for file, kind in named if kind is None],
        attachments={kind: file for file, kind in named if kind is not None},
        cache_dir=Path(described["cache"]),
        limits=Limits(**described["limits"]),
        progress=progress,
    )
    if "reference" in described:
        opened.reading.reference = described["reference"] and Reference(**described["reference"])
    return opened


@cached(_networks, key=lambda path, reference: (path, json.dumps(reference)))
def _network_and_size(path: str, reference: Json | None) -> tuple[Network, int]:
    known = Reference(**reference) if reference else None
    return replace(read_network(Path(path)), reference=known), Path(path).stat().st_size


def network(path: str, reference: Json | None) -> Network:
    return _network_and_size(path, reference)[0]


def forget_removed() -> None:
    """Deleted data must not stay in memory, nor a study whose parsed copies are gone."""
    stale = [(_networks, key) for key in _networks if not Path(key[0]).exists()]
    stale += [(_studies, key) for key in list(_studies) if not _is_on_disk(key)]
    for cache, key in stale:
        del cache[key]
    if stale:
        gc.collect()


def _is_on_disk(key: str) -> bool:
    files = [Path(path) for path, *_ in json.loads(key)["files"]]
    return all(path.exists() for path in (*files, *_studies[key].reading.workspace.folders))
