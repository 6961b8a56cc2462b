"""How every numba kernel is compiled: without the GIL, and cached on disk."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

# Reordering sums lets loops use vector instructions; infinities keep their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Any:
    """Import by name the kernels and numbers that a kernel takes from other files.

    numba compiles them into it, yet notices only edits to its own file. So its name, under which
    it is cached, gains a digest of that file and of them.
    """
    known = [
        value.__qualname__ if is_jitted(value) else value
        for value in function.__globals__.values()
        if is_jitted(value) or isinstance(value, int | float)
    ]
    source = Path(function.__code__.co_filename).read_bytes()
    function.__qualname__ += f"_{zlib.crc32(source + repr(known).encode()):x}"
    return njit(
        function, cache=True, nogil=True, error_model="numpy", fastmath=FAST_MATH, forceinline=True
    )
