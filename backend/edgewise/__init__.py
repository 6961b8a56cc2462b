"""Which proteins or genes depend directly on which, and how sure that is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edgewise.core.errors import EdgewiseError, InputError, LimitError
from edgewise.version import __version__

if TYPE_CHECKING:
    from edgewise.library import (
        Network,
        Recipe,
        analyse,
        annotate,
        compare,
        export,
        fit,
        inspect,
        load,
        populations,
        to_networkx,
        view,
    )

__all__ = [
    "EdgewiseError",
    "InputError",
    "LimitError",
    "Network",
    "Recipe",
    "__version__",
    "analyse",
    "annotate",
    "compare",
    "export",
    "fit",
    "inspect",
    "load",
    "populations",
    "to_networkx",
    "view",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `edgewise --help` does not wait for pandas.
    if name in __all__:
        return getattr(import_module("edgewise.library"), name)
    raise AttributeError(f"module 'edgewise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
