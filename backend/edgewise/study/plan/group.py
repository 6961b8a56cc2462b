"""Cells that are centred together, and what to call them."""

from dataclasses import dataclass, replace
from typing import Any

from edgewise.core.arrays import Array
from edgewise.reading.table import Rows, Table, number_repeats
from edgewise.study.detect.sample_sheet import DESIGN, Labels
from edgewise.study.recipe import Role

LABEL_ROLES: tuple[Role, ...] = ("sample", "condition", "donor", "batch", "population")


@dataclass(frozen=True, eq=False)
class Group:
    table: Table
    rows: Array | None
    """Ascending; None for every row."""
    labels: Labels
    name: str = ""
    origin: str = ""

    @property
    def count(self) -> int:
        return self.table.rows if self.rows is None else len(self.rows)

    def at(self, places: Rows) -> Rows:
        """The table's rows at these places in the group."""
        return places if self.rows is None else self.rows[places]

    def label(self, role: str) -> str | None:
        return self.labels.get(role) or None

    @property
    def design(self) -> dict[str, str]:
        own = self.labels.items()
        return {key.removeprefix(DESIGN): value for key, value in own if key.startswith(DESIGN)}


def shared_label(groups: list[Group], role: str) -> str | None:
    labels = {group.label(role) for group in groups}
    return labels.pop() if len(labels) == 1 else None


def sample_labels(groups: list[Group]) -> dict[str, Any]:
    """The labels of the `Sample` that these groups make."""
    labels: dict[str, Any] = {role: shared_label(groups, role) for role in LABEL_ROLES[1:]}
    if len(groups) > 1:
        return labels
    (group,) = groups
    divided = any(value != group.label("condition") for value in group.design.values())
    specimen = " ".join(filter(None, map(group.label, ("sample", "condition", "batch"))))
    return labels | {
        "origin": group.origin,
        "design": group.design,
        "specimen": specimen if divided else None,
    }


def with_names(groups: list[Group]) -> list[Group]:
    """Name each group by the fewest labels that tell it from the others."""
    tubes = {_tube(group): group for group in groups}
    design = dict.fromkeys(DESIGN + name for group in tubes.values() for name in group.design)
    keys = ["sample", "condition", "donor", "batch", *design, "variant", "file"]
    if len({group.labels["sample"] for group in groups}) == 1 < len(tubes):
        keys.remove("sample")
    names: dict[tuple[str, ...], tuple[str, ...]] = dict.fromkeys(tubes, ())
    for key in keys:
        longer = {tube: (*names[tube], _spelled(tubes[tube], key)) for tube in tubes}
        if key == "sample" or len(set(longer.values())) > len(set(names.values())):
            names = longer
    spelled = number_repeats(" ".join(filter(None, words)) for words in names.values())
    origins = dict(zip(tubes, spelled, strict=True))
    several = len({group.label("population") for group in groups}) > 1
    named = []
    for group in groups:
        origin = origins[_tube(group)]
        parts = [origin, _spelled(group, "population") * several, _spelled(group, "rows")]
        name = " ".join(filter(None, parts))
        named.append(replace(group, name=name, origin=origin))
    distinct = number_repeats(group.name for group in named)
    return [replace(group, name=name) for group, name in zip(named, distinct, strict=True)]


def _spelled(group: Group, key: str) -> str:
    """A bare number needs to say what it numbers."""
    value = group.labels.get(key, "")
    bare = value.replace("-", "").replace(".", "").isdigit() and key != "sample"
    return f"{key.removeprefix(DESIGN)} {value}" if bare else value


def _tube(group: Group) -> tuple[str, ...]:
    keys = ("file", "sample", "condition", "donor", "batch", "variant")
    return (*(group.labels.get(key, "") for key in keys), *group.design.values())
