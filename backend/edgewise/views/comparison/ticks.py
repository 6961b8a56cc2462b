"""An axis of users' names."""

from collections.abc import Sequence
from typing import Any

from edgewise.views.figures import axis, label
from edgewise.views.graph.labels import shortened


def names_axis(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    """Traces give `label(name)` in full, so that names which shorten alike stay apart."""
    ticks = [label(" – ".join(map(shortened, name.split(" – ")))) for name in names]
    return axis(type="category", tickvals=list(range(len(names))), ticktext=ticks, **settings)
