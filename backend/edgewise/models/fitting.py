"""Runs a model on prepared cells."""

from functools import cache
from importlib.metadata import version
from typing import Any

from edgewise.core.errors import LimitError
from edgewise.core.progress import Progress, silent
from edgewise.core.threads import one_blas_thread
from edgewise.models.donors import account_for_donors
from edgewise.models.doubts import with_doubts
from edgewise.models.model import Model, Options
from edgewise.models.populations import fit_within_populations
from edgewise.results.kinds import AnyEstimate, LinkPosterior
from edgewise.results.network import Network
from edgewise.results.populations import PopulationFit
from edgewise.stats.posterior import DEFAULT_DELTA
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
    delta = getattr(options, "delta", DEFAULT_DELTA)

    def fit(cells: Prepared, report: Progress) -> AnyEstimate:
        estimate = model.fit(cells, options, report)
        if isinstance(estimate, LinkPosterior):
            estimate = account_for_donors(estimate, cells, options)
        return with_doubts(estimate, cells, delta)

    with one_blas_thread():
        populations: tuple[PopulationFit, ...] = ()
        if model.result.measure == "difference":
            estimate = fit(prepared, progress)
        else:
            # PyMC's compiled model holds its data, so it fits one population at a time.
            estimate, populations = fit_within_populations(
                prepared,
                fit,
                delta,
                progress,
                threads=not model.uses_pymc,
            )
    libraries = ["numpy", "numba", *(["pymc", "nutpie"] if model.uses_pymc else [])]
    return Network(
        model=model.name,
        options=options.model_dump(mode="json"),
        prepared=prepared,
        estimate=estimate,
        populations=populations,
        versions={"edgewise": __version__} | {name: _version(name) for name in libraries},
    )
