"""Makes one tab's edit to a set-up that another may have changed since."""

from typing import Any

from edgewise.core.errors import EdgewiseError
from edgewise.service.store.tables import Json


class ContestedError(EdgewiseError):
    def __init__(self, path: tuple[str, ...]) -> None:
        what = ": ".join(path[1:] if path[0] == "recipe" else path[:1]).replace("_", " ")
        super().__init__(
            f"That setting ({what}) was changed meanwhile in another tab, and stays as it was set "
            "there. Make your edit again if you still want it."
        )


def merge(before: Any, after: Any, saved: Any, path: tuple[str, ...] = ()) -> Any:
    """`saved`, changed as `before` was changed into `after`. None is a value left unset.

    An edit that is made twice, since its answer was lost, changes nothing the second time.
    """
    if after in (before, saved):
        return saved
    if saved == before:
        return after
    if all(isinstance(each, dict | None) for each in (before, after, saved)):
        return _merge_entries(before or {}, after or {}, saved or {}, path) or None
    if all(isinstance(each, list) for each in (before, after, saved)):
        dropped = [item for item in before if item not in after]
        added = [item for item in after if item not in before and item not in saved]
        # Both put something else in the place of one item, as when both moved one gate.
        replaced = any(item not in saved for item in dropped)
        if not (added and replaced and any(item not in before for item in saved)):
            return [item for item in saved if item not in dropped] + added
    raise ContestedError(path)


def _merge_entries(before: Json, after: Json, saved: Json, path: tuple[str, ...]) -> Json:
    merged = {
        key: merge(before.get(key), after.get(key), saved.get(key), (*path, key))
        for key in after | saved
    }
    return {key: value for key, value in merged.items() if value is not None}
