"""Posterior draws as netCDF, laid out as ArviZ expects."""

import numpy as np

from edgewise.core.errors import InputError
from edgewise.exports.display import Display
from edgewise.exports.xml_text import xml_text
from edgewise.results.kinds import Difference, WithPosterior
from edgewise.results.network import Network


def write_draws(network: Network, display: Display) -> bytes:
    import xarray as xr

    estimate = network.estimate
    if not isinstance(estimate, WithPosterior):
        raise InputError(
            f"The {network.model} model keeps no posterior draws. Export its edges as .csv."
        )
    draws = estimate.posterior.draws
    source, target = np.array([*map(xml_text, network.markers)], object)[estimate.pairs.T]
    names = source + " -- " + target
    if isinstance(estimate, Difference) and len(estimate.parts) > 1:
        parts = [
            f" in {p.population} {estimate.comparisons[p.comparison].name}" for p in estimate.parts
        ]
        names += np.array([*map(xml_text, parts)], object)[estimate.part]
    posterior = xr.Dataset(
        {estimate.measure: (("chain", "draw", "pair"), draws)},
        coords={
            "chain": np.arange(draws.shape[0]),
            "draw": np.arange(draws.shape[1]),
            "pair": names,
            "source": ("pair", source),
            "target": ("pair", target),
        },
        attrs={"model": network.model, "seed": network.seed, **network.versions},
    )
    encoding = {estimate.measure: {"zlib": True, "complevel": 1}}
    return bytes(posterior.to_netcdf(group="posterior", engine="h5netcdf", encoding=encoding))
