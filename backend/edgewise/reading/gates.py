"""Populations drawn in FlowJo or written as Gating-ML. FlowKit applies the gates."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError, iterparse

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.fcs import FcsTable
from edgewise.reading.table import Table

CHUNK_EVENTS = 100_000
GatePath = tuple[str, ...]
"""From "root" down to a gate."""


@dataclass(frozen=True)
class _Tree:
    """One sample's gates, or a Gating-ML file's, which suit any sample."""

    strategy: Any
    sample: str | None = None
    file: str = ""

    @cached_property
    def populations(self) -> dict[str, GatePath]:
        paths = [(*ancestors, name) for name, ancestors in self.strategy.get_gate_ids()]
        return {"/".join(path[1:]): path for path in paths if not self._divides(path)}

    def gate(self, path: GatePath) -> Any:
        """None for a quadrant, which its parent defines."""
        from flowkit.exceptions import QuadrantReferenceError

        try:
            return self.strategy.get_gate(path[-1], path[:-1], sample_id=self.sample)
        except QuadrantReferenceError:
            return None

    def pruned(self, target: GatePath) -> Any:
        """Only the gates that a population needs, so that the others cost nothing."""
        from flowkit import GatingStrategy

        strategy = GatingStrategy()
        strategy.transformations = self.strategy.transformations
        strategy.comp_matrices = self.strategy.comp_matrices
        added: set[GatePath] = {("root",)}

        def add(path: GatePath) -> None:
            if path in added:
                return
            added.add(path)
            add(path[:-1])
            if gate := self.gate(path):
                for other in getattr(gate, "gate_refs", ()):
                    add((*other["path"], other["ref"]))
                strategy.add_gate(gate, path[:-1])

        add(target)
        return strategy

    def _divides(self, path: GatePath) -> bool:
        return hasattr(self.gate(path), "quadrants")


class Gates:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        try:
            with path.open("rb") as stream:
                _, root = next(iterparse(stream, ["start"]))
        except (ParseError, LookupError, ValueError):
            raise InputError(f"{name} is damaged, or holds no gates. Save it again.") from None
        self._format = root.tag.rpartition("}")[2]
        if self._format not in ("Workspace", "Gating-ML"):
            raise InputError(
                f"{name} is neither a FlowJo 10 workspace nor a Gating-ML file, and was left out."
            )
        self._trees = self._read_trees()

    def populations(self) -> list[str]:
        """Paths such as "Lymphocytes/Singlets/T cells", parents first."""
        return list(dict.fromkeys(name for tree in self._trees for name in tree.populations))

    def mask(self, table: Table, population: str) -> Array:
        """Which of the table's rows belong to the population."""
        tree = self._tree_for(table)
        if population not in tree.populations:
            raise InputError(
                f"{self.name} has no gate “{population}” for {table.name}. Add it to that sample, "
                "or leave the file out."
            )
        path = tree.populations[population]
        inside = np.empty(table.rows, bool)
        try:
            strategy = tree.pruned(path)
            for first in range(0, table.rows, CHUNK_EVENTS):
                rows = slice(first, first + CHUNK_EVENTS)
                with np.errstate(all="ignore"):
                    sample = _flowkit_sample(table, rows, flowjo=self._format == "Workspace")
                    results = strategy.gate_sample(sample)
                inside[rows] = results.get_gate_membership(path[-1], path[:-1])
        except Exception as error:  # FlowKit has no root exception for these
            raise InputError(
                f"The gate “{population}” of {self.name} cannot be applied to {table.name}, which "
                "may lack one of its channels. Export the population from your gating program."
            ) from error
        return inside

    def _read_trees(self) -> list[_Tree]:
        import flowkit

        try:
            if self._format == "Gating-ML":
                return [_Tree(flowkit.parse_gating_xml(str(self.path)))]
            return [
                _Tree(
                    sample["gating_strategy"], name, Path(unquote(sample["sample_uri"] or "")).name
                )
                for name, sample in flowkit.parse_wsp(str(self.path))["samples"].items()
            ]
        except Exception as error:
            raise InputError(
                f"{self.name} is cut short, or holds gates that cannot be read. Save it with "
                "FlowJo 10 or as Gating-ML 2.0, or export the population as FCS files."
            ) from error

    def _tree_for(self, table: Table) -> _Tree:
        """FlowJo adjusts gates by sample, so another sample's are never borrowed."""
        file = Path(table.file).name.removesuffix(".gz").casefold()
        acquired = table.keywords.get("fil") if isinstance(table, FcsTable) else None
        for matches in (
            [tree for tree in self._trees if tree.sample is None or tree.file.casefold() == file],
            [tree for tree in self._trees if str(tree.sample).casefold() == file],
            [tree for tree in self._trees if tree.sample == acquired],
        ):
            if len(matches) == 1:
                return matches[0]
        raise InputError(
            f"{self.name} has no sample called {table.name}. Add the file to the workspace, or "
            "leave it out."
        )


def _flowkit_sample(table: Table, rows: slice, *, flowjo: bool) -> Any:
    """Some rows as a FlowKit sample, by way of a plain FCS file in memory.

    The table may not be an FCS file, or be one that FlowKit cannot read or hold whole.
    """
    from flowio import create_fcs
    from flowkit import Sample

    keywords = table.keywords if isinstance(table, FcsTable) else {}
    channels = [column.channel or column.name for column in table.columns]
    events = table.numbers(range(len(channels)), rows).astype(np.float32)
    times = [channel.lower().startswith("time") for channel in channels]
    events[:, times] *= float(keywords.get("timestep") or 1)
    file = create_fcs(
        BytesIO(),
        array("f", events.tobytes()),
        channels,
        [column.name for column in table.columns],
        {key: keywords[key] for key in ("spill", "spillover") if keywords.get(key)},
    )
    return Sample(file, table.name, use_flowjo_labels=flowjo)
