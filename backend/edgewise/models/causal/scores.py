"""The evidence for every set of parents of a marker, summed over which conditions perturb it.

In each environment a marker keeps its usual mechanism (intercept, slopes and noise) or has its
own. Each mechanism is scored by its normal-Wishart marginal likelihood (BGe; Geiger and Heckerman
2002, with the correction of Kuipers, Moffa and Heckerman 2014), which gives equivalent graphs the
same score. Bit i of a table's index says whether the marker's i-th candidate is a parent.
"""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.causal.environments import Moments
from edgewise.models.causal.exact import subset_sums

PRIOR_SCATTER = 0.5
PRIOR_MEAN_WEIGHT = 0.25
IMPOSSIBLE = -1e9
"""A log score. Finite, so that differences of impossible scores are never NaN."""
EVERY_SPLIT_UP_TO = 9
"""With more environments in a block, only the splits that a search finds plausible are summed."""
PLAUSIBLE = np.log(1e-3)
KEPT_SPLITS = 48
ENTRIES_AT_ONCE = 2**15

Splits = list[Array]
"""For each block, (splits, environments): whether each keeps the usual mechanism."""


@dataclass(frozen=True)
class Priors:
    block: Array
    """(environments,)"""
    perturbed: Array
    """(environments, markers) probability that the marker has its own mechanism."""
    allowed: Array
    """(markers, markers) by parent and child, as is `required`."""
    required: Array
    arc_odds: float


@dataclass(frozen=True)
class Family:
    log_weights: Array
    """(parent sets,) prior times marginal likelihood."""
    perturbed: Array
    """(parent sets, environments) probability of an own mechanism, given those parents."""
    splits: Splits
    """Those that matter, for scoring similar data without another search."""


def parent_sets(candidates: int) -> Array:
    """(parent sets, candidates) of true and false."""
    return (np.arange(2**candidates)[:, None] >> np.arange(candidates) & 1).astype(bool)


def score_family(
    moments: Moments, priors: Priors, marker: int, candidates: Array, splits: Splits | None = None
) -> Family:
    sets = parent_sets(len(candidates))
    prior = sets.sum(axis=1) * np.log(priors.arc_odds)
    banned = (sets & ~priors.allowed[candidates, marker]) | (
        ~sets & priors.required[candidates, marker]
    )
    prior[banned.any(axis=1)] = IMPOSSIBLE
    columns = np.append(candidates, marker)
    log_weights, perturbed, kept = prior.copy(), np.zeros((len(sets), len(priors.block))), []
    for block in range(priors.block.max() + 1):
        inside = np.flatnonzero(priors.block == block)
        own = Moments(
            moments.scatter[np.ix_(inside, columns, columns)],
            moments.degrees_of_freedom[inside],
            moments.mean[np.ix_(inside, columns)],
            moments.mean_weight[inside],
        )
        given = None if splits is None else splits[block]
        usual, scores = _score_splits(own, priors.perturbed[inside, marker], prior, given)
        best = scores.max(axis=1)
        shares = np.exp(np.maximum(scores - best[:, None], -60))
        total = shares.sum(axis=1)
        shares /= total[:, None]
        log_weights += best + np.log(total)
        perturbed[:, inside] = shares @ (1.0 - usual)
        if given is None and len(usual) > KEPT_SPLITS:
            relevance = shares[_plausible(best + prior)].max(axis=0)
            usual = usual[np.argsort(-relevance, kind="stable")[:KEPT_SPLITS]]
        kept.append(usual)
    return Family(log_weights, perturbed, kept)


def _plausible(log_weights: Array) -> Array:
    """Parent sets that their own subsets do not outweigh. No graph would use the others."""
    return (log_weights - subset_sums(log_weights) > PLAUSIBLE) & (log_weights > IMPOSSIBLE / 2)


def _score_splits(
    moments: Moments, perturbed: Array, prior: Array, given: Array | None
) -> tuple[Array, Array]:
    """The splits, and the (parent sets, splits) log scores with their prior."""
    count = len(perturbed)
    alone = np.eye(count, dtype=bool)
    own = mechanism_scores(moments, alone) + np.log(perturbed / (1 - perturbed))

    def score(usual: Array) -> Array:
        return mechanism_scores(moments, usual) + own @ (1.0 - usual.T)

    if given is not None or count <= EVERY_SPLIT_UP_TO:
        usual = parent_sets(count)[1:] if given is None else given
        return usual, score(usual)
    usual = np.vstack([np.ones(count, bool), ~alone, alone])
    scores = score(usual)
    seen = {split.tobytes() for split in usual}
    while True:
        top = scores.max(axis=1)
        best = usual[np.unique(scores.argmax(axis=1)[_plausible(top + prior)])]
        useful = (scores - top[:, None]).max(axis=0) > 2 * PLAUSIBLE
        usual, scores = usual[useful], scores[:, useful]
        near = np.unique((best[:, None] ^ alone).reshape(-1, count), axis=0)
        new = near[[split.any() and split.tobytes() not in seen for split in near]]
        if not len(new):
            return usual, scores
        seen.update(split.tobytes() for split in new)
        usual, scores = np.vstack([usual, new]), np.hstack([scores, score(new)])


def mechanism_scores(moments: Moments, together: Array) -> Array:
    """(parent sets, groups) log marginal likelihood of the last marker, given each set of the rest.

    Each row of `together` says which environments share one mechanism.
    """
    size = moments.mean.shape[1]
    members = together.astype(float)
    sums = moments.mean * moments.mean_weight[:, None]
    products = moments.scatter + sums[:, :, None] * moments.mean[:, None]
    weight = PRIOR_MEAN_WEIGHT + members @ moments.mean_weight
    total = members @ sums
    scatter = np.tensordot(members, products, 1) + PRIOR_SCATTER * np.eye(size)
    scatter -= total[:, :, None] * total[:, None] / weight[:, None, None]
    count = members @ (moments.degrees_of_freedom + 1)
    parents = np.arange(size)[:, None]
    shape = (count + parents + 3) / 2
    constant = (
        np.vectorize(lgamma)(shape)
        - np.vectorize(lgamma)((parents + 3) / 2)
        + (parents + 1.5) * np.log(PRIOR_SCATTER)
        + (np.log(PRIOR_MEAN_WEIGHT / weight) - count * np.log(np.pi)) / 2
    )
    sizes = np.bitwise_count(np.arange(2 ** (size - 1)))
    scores = constant[sizes]
    step = max(8, ENTRIES_AT_ONCE // len(sizes))
    for start in range(0, len(members), step):
        groups = slice(start, start + step)
        determinant, residual = _regress_on_every_subset(scatter[groups])
        scores[:, groups] -= np.log(determinant) / 2 + shape[sizes, groups] * np.log(residual)
    return scores


def _regress_on_every_subset(scatter: Array) -> tuple[Array, Array]:
    """(parent sets, groups) the parents' determinant, and the last marker's residual scatter."""
    left = np.ascontiguousarray(scatter.transpose(1, 2, 0))[:, :, None]
    determinant = np.ones(left.shape[2:])
    while len(left) > 1:
        pivot, column, rest = left[0, 0], left[0, 1:], left[1:, 1:]
        left = np.concatenate([rest, rest - (column / pivot)[:, None] * column], axis=2)
        determinant = np.concatenate([determinant, determinant * pivot])
    return determinant, left[0, 0]
