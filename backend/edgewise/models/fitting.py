"""Runs a model on prepared cells."""

from functools import cache, partial
from importlib.metadata import version
from typing import Any

from edgewise.core.errors import LimitError
from edgewise.core.progress import Progress, Relay, silent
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
    libraries = ["numpy", "numba", *(["pymc", "nutpie"] if model.uses_pymc else [])]

    def finish(cells: Prepared, estimate: AnyEstimate) -> AnyEstimate:
        if isinstance(estimate, LinkPosterior):
            estimate = account_for_donors(estimate, cells, options)
        return with_doubts(estimate, cells, delta)

    def fit(cells: Prepared, report: Progress) -> AnyEstimate:
        relay = Relay(report, report, partial(finish, cells))
        return finish(cells, model.fit(cells, options, relay))

    def network(estimate: AnyEstimate, populations: tuple[PopulationFit, ...] = ()) -> Network:
        return Network(
            model=model.name,
            options=options.model_dump(mode="json"),
            prepared=prepared,
            estimate=estimate,
            populations=populations,
            versions={"edgewise": __version__} | {name: _version(name) for name in libraries},
        )

    relay = Relay(progress, progress, network)
    with one_blas_thread():
        if model.result.measure == "difference":
            return network(fit(prepared, relay))
        # PyMC's compiled model holds its data, so it fits one population at a time.
        threads = not model.uses_pymc
        return network(*fit_within_populations(prepared, fit, delta, relay, threads=threads))
