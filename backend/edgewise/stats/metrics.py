"""How well a ranking recovers a known truth."""

import numpy as np

from edgewise.core.arrays import Array


def precision_recall(score: Array, true: Array, total: int | None = None) -> tuple[Array, Array]:
    """One point for each distinct score. `total` counts true pairs that were not ranked too."""
    order = np.argsort(-score, kind="stable")
    ends = np.flatnonzero(np.diff(score[order], append=np.inf))
    hits = np.cumsum(true[order])[ends]
    return hits / (ends + 1), hits / max(1, int(true.sum()) if total is None else total)


def average_precision(score: Array, true: Array, total: int | None = None) -> float:
    """The mean precision at the true pairs. Pairs that tie share the precision after the tie."""
    precision, recall = precision_recall(score, true, total)
    return float(precision @ np.diff(recall, prepend=0))
