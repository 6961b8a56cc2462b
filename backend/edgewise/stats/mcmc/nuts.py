"""Runs a compiled PyMC model under nutpie, with progress and cancellation."""

import itertools
import warnings
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.threads import thread_count
from edgewise.stats.mcmc.driver import STAGE

TUNING_DRAWS = 300
POLL_SECONDS = 0.2
POLLS_A_COUNT = 10
"""Counting the draws so far copies them, so it is done less often than progress is reported."""


def sample_nuts(
    compiled: Any, name: str, chains: int, draws: int, seed: int, progress: Progress
) -> tuple[Array, int]:
    """(chains, draws, ...) draws of the named variable, and how many of them diverged."""
    import nutpie

    sampler = nutpie.sample(
        compiled,
        draws=draws,
        tune=TUNING_DRAWS,
        chains=chains,
        cores=min(chains, thread_count()),
        seed=seed,
        save_warmup=False,
        progress_bar=False,
        blocking=False,
    )
    done = 0.0
    for poll in itertools.count(1):
        try:
            progress(STAGE, done)
        except BaseException:
            sampler.cancel()
            raise
        try:
            trace = sampler.wait(timeout=POLL_SECONDS)
            break
        except TimeoutError:
            if poll % POLLS_A_COUNT == 0:
                # ArviZ warns about a trace that is still empty.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    so_far = sampler.inspect()
                if "sample_stats" in so_far:
                    done = np.isfinite(so_far.sample_stats["logp"].values).sum() / (chains * draws)
    return trace.posterior[name].values, int(trace.sample_stats["diverging"].sum())
