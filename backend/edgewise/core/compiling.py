"""How every numba kernel is compiled: without the GIL, and cached on disk."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """numba readies its whole compiler before it loads a kernel, which outlasts most fits.

    Loading needs only the memory runtime. This leans on numba's internals, which is why
    pyproject.toml holds numba to one release series.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def compiled(**settings: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(function, nogil=True, **settings)
        dispatcher._cache = _QuickCache(function)
        return dispatcher

    return decorate
