"""A force-directed layout for thousands of nodes."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

STEPS = 160
SMOOTHING_ROUNDS = 20


@kernel
def _settle(x: Array, y: Array, pairs: Array, springs: Array, stiffness: Array) -> None:
    """Nodes repel as 1/distance and fall to the centre, so that alone they fill the unit disc."""
    size = len(x)
    push_x, push_y = np.empty(size), np.empty(size)
    softening = np.float32(0.02 / size)
    for step in range(STEPS):
        for j in range(size):
            along, across, own_x, own_y = np.float32(0), np.float32(0), x[j], y[j]
            for i in range(size):
                dx, dy = own_x - x[i], own_y - y[i]
                force = np.float32(1) / (dx * dx + dy * dy + softening)
                along += dx * force
                across += dy * force
            push_x[j], push_y[j] = along / size - own_x, across / size - own_y
        for edge in range(len(pairs)):
            a, b = pairs[edge, 0], pairs[edge, 1]
            pull_x, pull_y = springs[edge] * (x[b] - x[a]), springs[edge] * (y[b] - y[a])
            push_x[a] += pull_x
            push_y[a] += pull_y
            push_x[b] -= pull_x
            push_y[b] -= pull_y
        longest = 0.15 * (1 - step / STEPS) ** 2 + 0.001
        for j in range(size):
            length = np.sqrt(push_x[j] ** 2 + push_y[j] ** 2) + 1e-12
            rate = min(1 / stiffness[j], longest / length)
            x[j] += rate * push_x[j]
            y[j] += rate * push_y[j]


def spring_layout(pairs: Array, nodes: int) -> Array:
    """(nodes, 2) within the unit disc. Every node has an edge."""
    degree = np.bincount(pairs.ravel(), minlength=nodes)
    generator = np.random.default_rng(0)
    places = generator.normal(size=(2, nodes))
    # Averaging over neighbours starts each cluster in one piece.
    for _ in range(SMOOTHING_ROUNDS):
        for axis in places:
            axis += np.bincount(pairs.ravel(), axis[pairs[:, ::-1].ravel()], nodes) / degree
            axis /= 2
    places = places / places.std() / 2 + generator.normal(scale=0.02, size=places.shape)
    # Weaker springs on busy nodes keep dense clusters from collapsing to a point.
    springs = 1.5 / np.sqrt(degree[pairs].prod(axis=1))
    stiffness = 1 + np.bincount(pairs.ravel(), np.repeat(springs, 2), nodes)
    x, y = places.astype(np.float32)
    _settle(x, y, np.ascontiguousarray(pairs, np.int64), springs, stiffness)
    settled = np.column_stack([x, y]).astype(np.float64)
    return settled / np.linalg.norm(settled, axis=1).max()
