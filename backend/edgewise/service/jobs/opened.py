"""The studies and networks that a child keeps open from one task to the next."""

import gc
import json
from dataclasses import replace

from cachetools import LRUCache, cached

from edgewise.core.progress import Progress, silent
from edgewise.reading.reference import Reference
from edgewise.reading.sources import NamedFile
from edgewise.results.names import renamed
from edgewise.results.network import Network
from edgewise.results.sharing import Naming, renames_since, shared
from edgewise.results.storage import read_network
from edgewise.service.store.folder import StoredNetwork, StoredStudy
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, open_study

NETWORK_BYTES = 6 * 10**8
_studies: LRUCache = LRUCache(2)
_networks: LRUCache = LRUCache(NETWORK_BYTES, getsizeof=lambda held: held[1])


@cached(_studies, key=lambda stored, progress=silent: stored.model_dump_json())
def study(stored: StoredStudy, progress: Progress = silent) -> Study:
    named = [
        (NamedFile(path, name, tuple(stored.without.get(path.name, ()))), kind)
        for path, name, kind in stored.files
    ]
    opened = open_study(
        [file for file, kind in named if kind is None],
        attachments={kind: file for file, kind in named if kind is not None},
        cache_dir=stored.cache,
        limits=stored.limits,
        progress=progress,
    )
    if stored.reference != "among the files":
        opened.reading.reference = Reference(**stored.reference) if stored.reference else None
    return opened


@cached(_networks, key=lambda stored: (stored.path, json.dumps(stored[1:])))
def _network_and_size(stored: StoredNetwork) -> tuple[Network, int]:
    known = Reference(**stored.reference) if stored.reference else None
    network = replace(read_network(stored.path), reference=known)
    network = renamed(network, renames_since(network, Recipe(sheet=stored.sheet or {}).sheet))
    if stored.naming is not None:
        network = shared(network, Naming(**stored.naming))
    return network, stored.path.stat().st_size


def network(stored: StoredNetwork) -> Network:
    return _network_and_size(stored)[0]


def forget_removed() -> None:
    """Deleted data must not stay in memory, nor a study whose parsed copies are gone."""
    stale = [(_networks, key) for key in _networks if not key[0].exists()]
    stale += [(_studies, key) for key in list(_studies) if not _is_on_disk(key)]
    for cache, key in stale:
        del cache[key]
    if stale:
        gc.collect()


def _is_on_disk(key: str) -> bool:
    files = [path for path, *_ in StoredStudy.model_validate_json(key).files]
    return all(path.exists() for path in (*files, *_studies[key].reading.workspace.folders))
