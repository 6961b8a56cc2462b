"""Exact t-SNE (van der Maaten and Hinton 2008), for up to a few thousand points.

Gradient descent on KL(P ‖ Q), where P holds Gaussian affinities between the points, and Q is
proportional to 1 / (1 + squared distance) on the map.
"""

import numpy as np
from scipy.spatial.distance import cdist

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

# Steps, exaggeration of P and momentum: islands form first, then settle.
PHASES = ((250, 12, 0.5), (350, 1, 0.8))
STEP = 50


def tsne(points: Array, perplexity: float) -> Array:
    """(points, 2), starting from the first two principal components."""
    joint = affinities(points, perplexity).astype(np.float32)
    left, spread, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    places = np.random.default_rng(0).normal(0, 1e-6, (2, len(points)))
    places[: len(spread)] += 1e-4 * np.sqrt(len(points)) * (left * spread / spread[0]).T[:2]
    for steps, exaggeration, momentum in PHASES:
        velocity, gains = np.zeros_like(places), np.ones_like(places)
        for _ in range(steps):
            slope = gradient(places.astype(np.float32), joint, exaggeration)
            gains = np.where(slope * velocity < 0, gains + 0.2, gains * 0.8).clip(min=0.01)
            velocity = momentum * velocity - STEP * gains * slope
            places += velocity
    return places.T


def affinities(points: Array, perplexity: float) -> Array:
    """P. Bisection gives each point the width at which it has `perplexity` neighbours."""
    squared = cdist(points, points, "sqeuclidean")
    np.fill_diagonal(squared, np.inf)
    nearest = squared.argsort(axis=1)[:, : min(len(points) - 1, int(3 * perplexity) + 1)]
    gaps = np.take_along_axis(squared, nearest, axis=1)
    gaps -= gaps[:, :1].copy()
    log_sharpness = np.zeros((len(points), 1))
    for move in 16 * 0.5 ** np.arange(20):
        exponents = np.exp(log_sharpness) * gaps
        total = np.exp(-exponents).sum(axis=1, keepdims=True)
        shares = np.exp(-exponents) / total
        entropy = np.log(total) + (shares * exponents).sum(axis=1, keepdims=True)
        log_sharpness += move * np.sign(entropy - np.log(perplexity))
    joint = np.zeros_like(squared)
    np.put_along_axis(joint, nearest, shares, axis=1)
    return (joint + joint.T) / (2 * len(points))


@kernel
def gradient(places: Array, joint: Array, exaggeration: int) -> Array:
    """At (2, points) `places`. Single precision throughout doubles the speed."""
    count, one = places.shape[1], np.float32(1)
    pull, push = np.empty((2, count)), np.empty((2, count))
    normaliser = 0.0
    for i in range(count):
        pull_x = pull_y = push_x = push_y = total = np.float32(0)
        for j in range(count):
            x, y = places[0, i] - places[0, j], places[1, i] - places[1, j]
            near = one / (one + x * x + y * y)
            total += near
            pull_x += joint[i, j] * near * x
            pull_y += joint[i, j] * near * y
            push_x += near * near * x
            push_y += near * near * y
        pull[0, i], pull[1, i], push[0, i], push[1, i] = pull_x, pull_y, push_x, push_y
        normaliser += total - 1
    for i in range(count):
        for axis in range(2):
            pull[axis, i] = 4 * (exaggeration * pull[axis, i] - push[axis, i] / normaliser)
    return pull
