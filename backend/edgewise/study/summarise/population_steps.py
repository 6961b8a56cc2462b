"""How the cells were sorted into populations, as sentences for a methods section."""

from collections import Counter
from collections.abc import Iterator

from edgewise.core.phrases import counted, listing
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.cell_types import ALL_CELLS, CellType, CellTypes
from edgewise.study.summarise.subgroups import Unused

EVERY = 10_000
UNUSED: dict[Unused, str] = {
    "between": "that fitted no population",
    "too few": "whose group had too few cells in their sample",
    "left out": "of the populations that were not chosen",
}


def describe_populations(plan: Plan, unused: Counter[Unused]) -> Iterator[str]:
    found = plan.cell_types
    if found is None:
        return
    if not found.columns:
        where = "within the given populations" if len(found.populations) > 1 else "among the cells"
        yield f"A search for gaps in the density found no distinct groups {where}."
    else:
        sampled = len(found.subset) < sum(plan.kept().values())
        yield (
            f"{'Within each given population, cells' if found.labelled else 'Cells'} were grouped "
            f"by {listing((column.name for column in found.columns), EVERY)}: on "
            f"{'a random ' if sampled else 'all '}{counted(len(found.subset), 'cell')}, k-means "
            "clusters were joined until a valley in the density, within samples, lay between every "
            "two, and every cell was then assigned by quadratic discriminant analysis."
        )
        if not found.labelled and len(found.populations) > 1:
            each = map(_with_markers, found.populations)
            yield f"The populations were {listing(each, EVERY)}."
        if len(found.owners) > len(found.populations):
            yield f"In all there were {len(found.owners)} finer groups."
        yield "Each group was centred apart in each sample."
    yield from _edits(found)
    if parts := [f"{counted(unused[why], 'event')} {UNUSED[why]}" for why in UNUSED if unused[why]]:
        yield f"The analysis left out {listing(parts)}."


def _with_markers(population: CellType) -> str:
    plain = population.markers in population.key or population.ancestors
    return population.key if plain else f"{population.key} ({population.markers})"


def _edits(found: CellTypes) -> Iterator[str]:
    populations = found.populations
    edits = [
        f"split {parent} further" if parent != ALL_CELLS else "split the cells further"
        for parent in dict.fromkeys(key for each in populations for key in each.ancestors)
    ]
    for name in found.names:
        keys = [each.key for each in populations if each.name == name and not each.left_out]
        if len(keys) > 1:
            edits.append(f"merged {listing(keys, EVERY)} as {name}")
        elif keys != [name]:
            edits.append(f"renamed {keys[0]} as {name}")
    if gone := [each.key for each in populations if each.left_out]:
        edits.append(f"left out {listing(gone, EVERY)}")
    if edits:
        yield f"The analyst {'; '.join(edits)}."
