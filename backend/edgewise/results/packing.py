"""Thousands of small arrays as a few large ones, since each file in a zip costs time and space."""

from collections import defaultdict
from typing import Any

import numpy as np

SMALL = 4096
STACK, NARROWED, KEYS = "stack", "stack32_", "keys"


def packed(arrays: dict[str, Any]) -> dict[str, Any]:
    """Small arrays of one type and shape are stacked; symmetric ones keep only a triangle."""
    alike, stored = defaultdict(list), {}
    for key, array in arrays.items():
        if array.size < SMALL:
            alike[array.dtype, array.shape, _fits_single(array)].append(key)
        else:
            stored[key] = array
    for number, ((*_, narrow), keys) in enumerate(alike.items()):
        stack, name = np.array([arrays[key] for key in keys]), f"{STACK}{number}"
        if stack.ndim == 3 and np.array_equal(stack, stack.mT):
            stack, name = stack[:, *np.triu_indices(stack.shape[1])], f"{name}-{stack.shape[1]}"
        if narrow:
            stack, name = stack.astype(np.float32), name.replace(STACK, NARROWED)
        stored |= {name: stack, f"{KEYS} {name}": np.array(keys, bytes)}
    return stored


def _fits_single(array: Any) -> bool:
    """Whether it is of doubles that single precision holds exactly."""
    with np.errstate(over="ignore"):
        return array.dtype == np.float64 and bool((array.astype(np.float32) == array).all())


def unpacked(stored: dict[str, Any]) -> dict[str, Any]:
    arrays = dict(stored)
    for name in filter(lambda name: name.startswith(STACK), stored):
        stack = arrays.pop(name)
        if name.startswith(NARROWED):
            stack = stack.astype(np.float64)
        if width := name.partition("-")[2]:
            rows, columns = np.triu_indices(int(width))
            square = np.empty((len(stack), int(width), int(width)), stack.dtype)
            square[:, rows, columns] = square[:, columns, rows] = stack
            stack = square
        arrays.update(zip(arrays.pop(f"{KEYS} {name}").astype(str).tolist(), stack, strict=True))
    return arrays
