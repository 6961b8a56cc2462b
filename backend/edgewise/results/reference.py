"""A reference network, in terms of a fit's markers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.phrases import listing
from edgewise.core.schema import Schema
from edgewise.reading.link_tables import LinkTable
from edgewise.reading.matching import NO_NAME_MATCHES, choose_columns, find_meanings
from edgewise.reading.reference import Reference

MOST_DATABASES, MOST_PAPERS = 8, 4


def find_names(names: Sequence[str], markers: Sequence[str]) -> Array:
    """(names,) marker indices, or -1. Case is ignored unless a name matches exactly."""
    exact = {name: position for position, name in enumerate(markers)}
    folded = {name.casefold(): position for name, position in exact.items()}
    return np.array([exact.get(name, folded.get(name.casefold(), -1)) for name in names], np.int64)


@dataclass(frozen=True)
class Match:
    arcs: Array
    """(arcs, 2) marker indices, from and to, without repeats or self-loops."""
    markers: int

    @cached_property
    def pairs(self) -> Array:
        """(pairs, 2) the arcs without their direction, the smaller index first."""
        return np.unique(np.sort(self.arcs, axis=1), axis=0)

    def holds(self, pairs: Array, *, directed: bool = False) -> Array:
        """(pairs,) whether the reference has each."""
        known, asked = (self.arcs, pairs) if directed else (self.pairs, np.sort(pairs, axis=1))
        code = np.array([self.markers, 1], dtype=np.int64)
        return np.isin(asked @ code, known @ code)


class KnownStep(Schema):
    source: str
    target: str
    sources: list[str]


@dataclass(frozen=True, kw_only=True)
class KnownLinks(Match):
    """A match that can say how it came about."""

    reference: Reference
    columns: tuple[str, str] | None
    names: list[list[str]]
    """By marker, what the reference calls it."""
    unmatched: list[str]
    links: dict[str, dict[str, list[str]]]
    """From a name, to a name: the sources of each row that says so."""

    @property
    def directed(self) -> bool:
        return self.reference.table is None or self.reference.table.directed

    def path(self, first: int, second: int) -> list[KnownStep]:
        """The shortest either way round, and of those the one with most sources."""
        for between in range(self.reference.through + 1):
            if paths := self._paths(first, second, between) + self._paths(second, first, between):
                best = max(sorted(paths), key=lambda path: min(map(self._support, pairwise(path))))
                return [self._step(*step) for step in pairwise(best)]
        return []

    def path_columns(self, pairs: Array) -> dict[str, Array]:
        paths, sources = np.full((2, len(pairs)), "", object)
        for row in np.flatnonzero(self.holds(pairs)):
            steps = self.path(*pairs[row])
            names = [steps[0].source, *(step.target for step in steps)]
            paths[row] = (" > " if self.directed else " - ").join(names)
            sources[row] = " | ".join("; ".join(step.sources) for step in steps if step.sources)
        return {"known_path": paths, "known_sources": sources}

    def method(self, markers: Sequence[str]) -> str:
        """The choices that the scores rest on, for the methods text."""
        sentences = []
        by_gene = any(
            name.casefold() != marker.casefold() and name not in self.reference.aliases
            for marker, names in zip(markers, self.names, strict=True)
            for name in names
            if marker not in self.reference.genes
        )
        if by_gene and self.reference.antibodies:
            sentences.append("Markers were matched to genes by a model-labelled table of names.")
        if self.reference.through:
            between = ("one unmeasured node", "up to two unmeasured nodes")
            kind = "directed paths" if self.directed else "paths"
            sentences.append(
                f"Known {kind} through {between[self.reference.through - 1]} counted as links."
            )
        return " ".join(sentences)

    def notes(self, markers: Sequence[str]) -> tuple[Note, ...]:
        if len(self.arcs):
            return ()
        named = [marker for marker, own in zip(markers, self.names, strict=True) if own]
        text = (
            f"The reference names {listing(named)} but joins no two nodes, so nothing is scored. "
            "Map more names, or count paths through unmeasured proteins."
        )
        return (Note(level="warning", text=text if named else NO_NAME_MATCHES),)

    def in_use(self, name: str) -> Reference:
        """One that matches alike, with no name but those of markers and of paths between them."""
        whole, used = self.reference, {name for own in self.names for name in own}
        for start, end in self.arcs.tolist() if whole.through else ():
            lengths = (self._paths(start, end, between) for between in range(whole.through + 1))
            used.update(*next(filter(None, lengths)))
        rows = [
            (a, b, sources)
            for a in sorted(used)
            for b, cited in self.links.get(a, {}).items()
            for sources in dict.fromkeys(cited)
            if b in used
        ]
        # A link to itself counts for nothing, but names can decide what other names mean.
        rows += [(own, own, "") for own in sorted(used)]
        starts, ends, sources = ([row[at] for row in rows] for at in range(3))
        columns = {"from": starts, "to": ends}
        table = LinkTable(
            columns=columns, ends=("from", "to"), sources=sources, directed=self.directed
        )
        folded = {own.casefold() for own in used}
        return whole.model_copy(
            update={
                "name": name,
                "pairs": [],
                "table": table,
                "columns": table.ends,
                "aliases": {own: to for own, to in whole.aliases.items() if own in used},
                "genes": {
                    marker: [gene for gene in own if gene.casefold() in folded]
                    for marker, own in whole.genes.items()
                },
            }
        )

    @cached_property
    def _unmeasured(self) -> set[str]:
        return set(self.unmatched)

    def _paths(self, start: int, end: int, between: int) -> list[tuple[str, ...]]:
        paths: list[tuple[str, ...]] = [(name,) for name in self.names[start]]
        for allowed in [self._unmeasured] * between + [set(self.names[end])]:
            paths = [(*p, to) for p in paths for to in self.links.get(p[-1], {}).keys() & allowed]
        return paths

    def _sources(self, source: str, target: str) -> list[str]:
        rows = self.links[source][target]
        return list(dict.fromkeys(name for row in rows for name in row.split(";") if name))

    def _step(self, source: str, target: str) -> KnownStep:
        cited = self._sources(source, target)
        papers = [name for name in cited if name.startswith("PMID ")]
        databases = [name for name in cited if name not in papers]
        sources = databases[:MOST_DATABASES] + papers[:MOST_PAPERS]
        return KnownStep(source=source, target=target, sources=sources)

    def _support(self, step: tuple[str, str]) -> int:
        return len(self._sources(*step))


def match_reference(reference: Reference, markers: Sequence[str]) -> KnownLinks:
    meanings = find_meanings(reference, markers)
    columns = choose_columns(reference, meanings)
    links = _links(reference, columns)
    used = sorted({*links, *(name for targets in links.values() for name in targets)})
    names: list[list[str]] = [[] for _ in markers]
    for name in used:
        for at in meanings.get(name, ()):
            names[at].append(name)
    arcs = []
    for start, own in enumerate(names):
        reached, front = set[str](), set(own)
        for _ in range(reference.through + 1):
            reached.update(*(links.get(name, ()) for name in front))
            front = reached - meanings.keys() if reference.through else set()
        ends = {end for name in reached for end in meanings.get(name, ())}
        arcs += [(start, end) for end in sorted(ends - {start})]
    return KnownLinks(
        np.array(arcs, np.int32).reshape(-1, 2),
        len(markers),
        reference=reference,
        columns=columns,
        names=names,
        unmatched=[name for name in used if name not in meanings],
        links=links,
    )


def _links(reference: Reference, ends: tuple[str, str] | None) -> dict[str, dict[str, list[str]]]:
    table, pairs = reference.table, reference.pairs
    if table and ends:
        pairs = list(zip(table.columns[ends[0]], table.columns[ends[1]], strict=True))
    links: dict[str, dict[str, list[str]]] = defaultdict(dict)
    cited = table.sources if table and table.sources else [""] * len(pairs)
    for (a, b), sources in zip(pairs, cited, strict=True):
        if a and b and a != b:
            links[a].setdefault(b, []).append(sources)
            if table and not table.directed:
                links[b].setdefault(a, []).append(sources)
    return dict(links)
