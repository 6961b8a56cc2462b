"""Runs a model on prepared cells."""

from functools import cache
from importlib.metadata import version
from typing import Any

from edgewise.core.errors import LimitError
from edgewise.core.progress import Progress, silent
from edgewise.core.threads import one_blas_thread
from edgewise.models.donors import account_for_donors
from edgewise.models.model import Model, Options
from edgewise.results.kinds import LinkPosterior
from edgewise.results.network import Network
from edgewise.study.prepared import Prepared
from edgewise.version import __version__

_version = cache(version)


def fit_network(
    prepared: Prepared, model: Model[Any], options: Options, progress: Progress = silent
) -> Network:
    if len(prepared.markers) > model.max_markers:
        raise LimitError(
            f"The {model.name} model takes at most {model.max_markers:,} markers, and this table "
            f"has {len(prepared.markers):,}. Choose fewer, or another model."
        )
    with one_blas_thread():
        estimate = model.fit(prepared, options, progress)
        if isinstance(estimate, LinkPosterior):
            estimate = account_for_donors(estimate, prepared, options)
    libraries = ["numpy", "numba", *(["pymc", "nutpie"] if model.uses_pymc else [])]
    return Network(
        model=model.name,
        options=options.model_dump(mode="json"),
        prepared=prepared,
        estimate=estimate,
        versions={"edgewise": __version__} | {name: _version(name) for name in libraries},
    )
