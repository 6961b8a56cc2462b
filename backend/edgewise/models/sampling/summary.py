"""From draws to an estimate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import Convergence, Diagnosis
from edgewise.stats.mcmc.driver import Run
from edgewise.stats.pairs import all_pairs
from edgewise.stats.posterior import INTERVAL, Posterior, kept_draws

PAIRS_AT_ONCE = 256
PRIOR_DRAWS = 50_000


@dataclass(frozen=True)
class Summary:
    posterior: Posterior
    strength: Array
    lower: Array
    upper: Array


def summarise(draws: Array, sizes: Mapping[str, Array] | None = None) -> Summary:
    """`draws` is (chains, draws, pairs), as is each rule's `sizes`."""
    ordered = np.array(draws.reshape(-1, draws.shape[-1]).T, order="C")
    ordered.sort(axis=1)
    lower, upper = (ordered[:, round(level * (ordered.shape[1] - 1))] for level in INTERVAL)
    return Summary(
        Posterior.from_draws(draws, sizes=sizes),
        draws.mean(axis=(0, 1), dtype=np.float64),
        # Adding zero turns -0 into 0.
        lower.astype(np.float64) + 0,
        upper.astype(np.float64) + 0,
    )


def summarise_blocks(
    blocks: Sequence[Sequence[Array]], summarise_part: Callable[[Array], Summary] = summarise
) -> Summary:
    """Summarise each chain's (draws, ..., pairs) blocks, a few pairs at a time to save memory."""
    pairs = blocks[0][0].shape[-1]
    parts = []
    for first in range(0, pairs, PAIRS_AT_ONCE):
        some = np.s_[..., first : first + PAIRS_AT_ONCE]
        joined = [np.concatenate([block[some] for block in chain]) for chain in blocks]
        parts.append(summarise_part(np.array(joined)))
    posteriors = [part.posterior for part in parts]
    length = posteriors[0].draws.shape[1]
    kept = min(length, kept_draws(len(blocks), pairs))
    posterior = Posterior(
        np.concatenate([p.draws[:, np.arange(kept) * length // kept] for p in posteriors], axis=2),
        np.concatenate([p.inclusion for p in posteriors]),
        {rule: np.concatenate([p.sizes[rule] for p in posteriors]) for rule in posteriors[0].sizes},
    )
    figures = np.concatenate([[part.strength, part.lower, part.upper] for part in parts], axis=1)
    return Summary(posterior, *figures)


def estimate_from(
    markers: int,
    summary: Summary,
    diagnosis: Diagnosis,
    method: str,
    *,
    other_priors: dict[str, dict[str, float]],
    notes: Sequence[Note] = (),
) -> LinkPosterior:
    return LinkPosterior(
        pairs=all_pairs(markers),
        strength=summary.strength,
        lower=summary.lower,
        upper=summary.upper,
        posterior=summary.posterior,
        error=diagnosis.error,
        convergence=diagnosis.convergence,
        method=method,
        r_hat=diagnosis.r_hat,
        effective_draws=diagnosis.effective_draws,
        other_priors=other_priors,
        notes=(*convergence_warnings(diagnosis.convergence), *notes),
    )


def describe_run(run: Run[Any]) -> str:
    convergence = run.diagnosis.convergence
    return (
        f"{convergence.chains} chains of {convergence.draws // convergence.chains:,} sweeps, "
        f"each after {run.warm_up:,} of warm-up"
    )


def convergence_warnings(convergence: Convergence) -> list[Note]:
    if convergence.settled:
        return []
    if not convergence.chains:
        text = (
            f"The quick approximation may be off by {convergence.largest_error:.3f} in an edge's "
            "probability. Choose Always sample (exact, under Advanced) before you publish."
        )
        return [Note(level="warning", text=text)]
    if convergence.diverged:
        cause = f"{convergence.divergences:,} of {convergence.draws:,} draws diverged"
        remedy = "Choose the sparse model"
    else:
        cause = (
            f"an edge's probability has a Monte Carlo error of {convergence.largest_error:.3f}, "
            f"and the worst R-hat is {convergence.r_hat:.2f}"
        )
        remedy = "Allow a longer run (effort, under Advanced) or choose fewer markers"
    text = (
        f"The sampler stopped before its answer was steady: {cause}. {remedy} before you publish."
    )
    return [Note(level="warning", text=text)]
