"""Populations drawn in FlowJo or written as Gating-ML. FlowKit applies the gates."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError, iterparse

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.fcs import FcsTable
from edgewise.reading.flowjo import FlowJoSample, read_samples, samples_for
from edgewise.reading.table import Spillover, Table

CHUNK_EVENTS = 100_000
GatePath = tuple[str, ...]
"""From "root" down to a gate."""


@dataclass(frozen=True)
class _Tree:
    """One sample's gates, or a Gating-ML file's, which suit any sample."""

    strategy: Any
    sample: str | None = None
    unknown_axes: frozenset[str] = frozenset()

    @cached_property
    def populations(self) -> dict[str, GatePath]:
        if self.strategy is None:
            return {}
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
                axes = {axis.id for axis in gate.dimensions} if hasattr(gate, "vertices") else set()
                if unknown := axes & self.unknown_axes:
                    raise InputError(
                        f"The gate “{path[-1]}” is drawn on a scale of {min(unknown)} that "
                        "Edgewise cannot read. In FlowJo, set that axis to linear, log, biex, "
                        "logicle or ArcSinh."
                    )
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
        return list(
            dict.fromkeys(name for tree in self._trees.values() for name in tree.populations)
        )

    def spillover(self, table: Table, study: Sequence[Table]) -> Spillover | None:
        """The matrix that the workspace gives this table, one of the `study`."""
        found = [sample.spillover for sample in self._samples_for(table, study)]
        kinds = {each and (each.channels, each.matrix.tobytes()) for each in found}
        return found[0] if len(kinds) == 1 else None

    def mask(self, table: Table, population: str, study: Sequence[Table] = ()) -> Array:
        """Which of the table's rows belong to the population."""
        tree = self._tree_for(table, study)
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
        except InputError:
            raise
        except Exception as error:  # FlowKit has no root exception for these
            raise InputError(
                f"The gate “{population}” of {self.name} cannot be applied to {table.name}, which "
                "may lack one of its channels. Export the population from your gating program."
            ) from error
        return inside

    def _read_trees(self) -> dict[FlowJoSample | None, _Tree]:
        import flowkit

        unreadable = InputError(
            f"{self.name} is cut short, or holds gates that cannot be read. Save it with "
            "FlowJo 10 or as Gating-ML 2.0, or export the population as FCS files."
        )
        try:
            if self._format == "Gating-ML":
                return {None: _Tree(flowkit.parse_gating_xml(str(self.path)))}
            samples = read_samples(self.path)
        except Exception as error:
            raise unreadable from error
        if not any(sample.strategy or sample.spillover for sample in samples):
            raise unreadable
        return {each: _Tree(each.strategy, each.name, each.unknown_axes) for each in samples}

    def _samples_for(self, table: Table, study: Sequence[Table]) -> list[FlowJoSample]:
        return samples_for(table, list(filter(None, self._trees)), study)

    def _tree_for(self, table: Table, study: Sequence[Table]) -> _Tree:
        """FlowJo adjusts gates by sample, so another sample's are never borrowed."""
        if None in self._trees:
            return self._trees[None]
        found = self._samples_for(table, study)
        if not found:
            raise InputError(
                f"{self.name} has no sample called {table.name}. Add the file to the workspace, "
                "or leave it out."
            )
        if len(found) > 1:
            raise InputError(
                f"{self.name} has {len(found)} samples that could be {table.name}, each with its "
                "own gates. Give the files the names and folders that they have in the workspace."
            )
        if found[0].strategy is None:
            raise InputError(
                f"The gates of {table.name} in {self.name} cannot be read. Export the population "
                "from FlowJo, or leave the file out."
            )
        return self._trees[found[0]]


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
