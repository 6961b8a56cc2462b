"""Runs independent pieces of work side by side. Results never depend on the thread count."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    """EDGEWISE_THREADS, or one a core."""
    return int(os.environ.get("EDGEWISE_THREADS") or os.cpu_count() or 1)


def one_blas_thread() -> AbstractContextManager[object]:
    """Edgewise shares the cores out itself; BLAS threads on top of its own only compete."""
    return _controller(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(1)
def _controller(modules: int) -> ThreadpoolController:
    # Finding the libraries takes as long as a small fit, and only an import can add one.
    return ThreadpoolController()


def map_on_threads(work: Callable[[Piece], Outcome], pieces: Iterable[Piece]) -> list[Outcome]:
    if thread_count() == 1:
        return list(map(work, pieces))
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, pieces))
