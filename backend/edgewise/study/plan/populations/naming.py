"""Names groups of cells by their markers, and gathers them into lineages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import number_repeats
from edgewise.study.detect.lineages import family_of, suggest_lineage

# Shares of the way from the dimmest group to the brightest.
NEGATIVE, POSITIVE = 0.35, 0.55
# A marker tells groups apart if they span this many of its standard deviations within a group.
TELLING = 2
# On an arcsinh scale, a marker that all groups share is judged by its level.
BACKGROUND, BRIGHT = 1, 2
MOST_WORDS = 3


@dataclass(frozen=True)
class Profiles:
    """The markers of some groups of cells."""

    names: list[str]
    medians: Array
    """(groups, markers)"""
    spread: Array
    """(markers,) within a group."""

    @classmethod
    def of(cls, names: list[str], cells: list[Array]) -> "Profiles":
        """From each group's (cells, markers) values."""
        spread = np.sqrt(np.mean([own.var(axis=0) for own in cells], axis=0))
        return cls(names, np.array([np.median(own, axis=0) for own in cells]), spread + 1e-9)

    @property
    def contrast(self) -> Array:
        return np.ptp(self.medians, axis=0) / self.spread

    def signs(self, arcsinh: bool = False) -> Array:
        """(groups, markers) 1 positive, -1 negative, 0 in between or unknown."""
        height = (self.medians - self.medians.min(axis=0)) / (self.contrast * self.spread + 1e-9)
        relative = (height > POSITIVE).astype(int) - (height < NEGATIVE)
        level = ((self.medians > BRIGHT).astype(int) - (self.medians < BACKGROUND)) * arcsinh
        # However they differ, a marker that is dim in every group marks none.
        telling = (self.contrast > TELLING) & (level.max(axis=0) >= 0)
        return np.where(telling, relative, level)

    def suggestions(self, arcsinh: bool, hints: Sequence[str | None] = ()) -> list[str | None]:
        """Dim markers can name a group's core and be lost in its medians, hence the `hints`."""
        signs = (dict(zip(self.names, own, strict=True)) for own in self.signs(arcsinh).tolist())
        return [suggest_lineage(own, hint) for own, hint in zip_longest(signs, hints)]

    def lineages(
        self, arcsinh: bool, kinds: Sequence[str | None]
    ) -> list[tuple[str | None, list[int]]]:
        """Each lineage and its groups. Unnamed groups join if no marker of a lineage parts them."""
        known = [at for at, name in enumerate(self.names) if family_of(name)]
        gathered: dict[object, tuple[str | None, list[int]]] = {}
        positive = self.signs(arcsinh)[:, known] > 0
        for group, lineage in enumerate(self.suggestions(arcsinh, kinds)):
            key = lineage or (tuple(positive[group]) if len(known) > 1 else group)
            gathered.setdefault(key, (lineage, []))[1].append(group)
        return list(gathered.values())

    def signatures(self) -> list[str]:
        """As "CD3+ CD4+": what each group has, and what more it takes to tell it from the rest."""
        signs = self.signs()
        minor = np.array([family_of(name) is None for name in self.names])
        # CD45 would head nearly every name.
        usual = np.array([family_of(name) == "cd45" for name in self.names])
        order = np.lexsort((-self.contrast, minor))
        order = order[~(usual & (np.mean(signs > 0, axis=0) > 0.5))[order]]
        marks = [sorted(order[own[order] > 0][:MOST_WORDS]) for own in signs]
        named = []
        for group, own in enumerate(marks):
            words = {at: f"{self.names[at]}+" for at in own}
            for other in (at for at, theirs in enumerate(marks) if at != group):
                if own and own != marks[other]:
                    continue
                step = (self.medians[group] - self.medians[other]) / self.spread
                at = int(np.abs(step).argmax())
                clear = signs[group, at] and signs[group, at] != signs[other, at]
                if len(words) < len(own) + 2:
                    ends = ("-", "+") if clear else ("lo", "hi")
                    words[at] = self.names[at] + ends[int(step[at] > 0)]
            named.append(" ".join(words.values()))
        return number_repeats(named)
