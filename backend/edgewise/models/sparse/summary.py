"""Summarises draws that are mostly zero without ever laying them all out."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.sampling.summary import Summary
from edgewise.models.sparse.chain import SparseDraws
from edgewise.models.sparse.sweep import MIRRORS, VISITS, strengths_of
from edgewise.stats.mcmc.driver import Run
from edgewise.stats.posterior import INTERVAL, LEVELS, ONLY_RULE, Posterior, kept_draws

RARELY_DRAWN = 40
"""A pair with fewer draws than this borrows the sizes of all such pairs."""


def summarise_sparse(run: Run[SparseDraws]) -> Summary:
    blocks = [block for chain in run.blocks for block in chain]
    inclusion: Array = np.stack([block.inclusion for block in blocks]).mean(axis=0, dtype=float)
    total = run.diagnosis.convergence.draws * VISITS * MIRRORS
    codes, counts = _gather([draws for chain in run.draws for draws in chain])
    ends = np.cumsum(counts)
    sizes = np.zeros((len(counts), len(LEVELS)), np.float32)
    bounds = np.zeros((len(counts), len(INTERVAL)))
    rare = counts < min(RARELY_DRAWN, INTERVAL[0] * total)
    for pair in np.flatnonzero(~rare):
        drawn = strengths_of(np.sort(codes[ends[pair] - counts[pair] : ends[pair]]))
        sizes[pair] = _quantiles(drawn)
        zeros = total - len(drawn)
        bounds[pair] = [_at_position(drawn, zeros, round(at * (total - 1))) for at in INTERVAL]
    borrowed = strengths_of(codes[np.repeat(rare, counts)])
    # With nothing to borrow, an edge too weak ever to be drawn is as good as zero.
    sizes[rare] = _quantiles(borrowed) if len(borrowed) else np.finfo(np.float32).tiny

    mean = np.mean([block.strength for block in blocks], axis=0, dtype=np.float64)
    strength = (inclusion * mean * total / np.maximum(counts, 1)).clip(-1, 1)
    posterior = Posterior(_joint_draws(run), inclusion, {ONLY_RULE: sizes})
    return Summary(posterior, strength, *bounds.T.copy())


def _gather(blocks: list[SparseDraws]) -> tuple[Array, Array]:
    """All blocks' codes, pair after pair, and each pair's count."""
    counts = np.zeros(len(blocks[0].counts), np.int64)
    for block in blocks:
        counts += block.counts
    codes, filled = np.empty(counts.sum(), np.uint16), np.cumsum(counts) - counts
    for block in blocks:
        filled += block.counts
        shifts = np.repeat(filled - np.cumsum(block.counts), block.counts)
        codes[shifts + np.arange(len(shifts))] = block.codes
    return codes, counts


def _at_position(rising: Array, zeros: int, position: int) -> float:
    """The value at this position, were so many zeros sorted in among the others."""
    negative = np.searchsorted(rising, 0)
    if position < negative:
        return rising[position]
    return 0.0 if position < negative + zeros else rising[position - zeros]


def _quantiles(strengths: Array) -> Array:
    return np.sort(np.abs(strengths))[np.rint(LEVELS * (len(strengths) - 1)).astype(np.intp)]


def _joint_draws(run: Run[SparseDraws]) -> Array:
    blocks, pairs = len(run.draws[0]), run.draws[0][0].joint.shape[1]
    wanted = kept_draws(len(run.draws), pairs)
    shares = np.diff(np.arange(blocks + 1) * wanted // blocks)
    return np.array(
        [
            np.concatenate(
                [draws.joint[:share] for draws, share in zip(chain, shares, strict=True)]
            )
            for chain in run.draws
        ]
    )
