"""How the samplers' kernels are compiled and cached."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from edgewise.core.compiling import compiled

# Reordering sums lets loops use vector instructions; infinities keep their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


@cache
def _digest(folder: Path) -> int:
    """Of the sources that a kernel in this folder can call into."""
    paths = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def kernel(function: Callable[..., Any], **settings: bool) -> Any:
    # numba's cache goes by a function's name and its own file, and these kernels call across
    # files. Without the digest, an upgrade could keep running an old callee.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent):x}"
    return compiled(error_model="numpy", fastmath=FAST_MATH, **settings)(function)


inner_kernel = partial(kernel, _nrt=False)
"""For a kernel that allocates nothing: counting references to its arrays would double its cost."""
