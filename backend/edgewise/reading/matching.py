"""Which markers a reference's names mean, and which of its columns hold those names."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from edgewise.reading.antibodies import OTHER_GENES, gene_key, genes_of
from edgewise.reading.edge_lists import Pair
from edgewise.reading.reference import Reference

Meanings = dict[str, list[int]]
"""For each name that matches, the positions of its markers."""

# Beyond this many, the nodes are genes under their own names.
MOST_ANTIBODIES = 1_000
NO_NAME_MATCHES = (
    "No name in the reference matches these data, so nothing is scored. Map its names, or choose "
    "other columns of it."
)


def find_meanings(reference: Reference, markers: Sequence[str]) -> Meanings:
    """The user's own mappings come first, then equal names in any case, then shared genes."""
    exact = {marker: at for at, marker in enumerate(markers)}
    folded = {marker.casefold(): at for marker, at in exact.items()}

    def position(name: str) -> int | None:
        return exact.get(name, folded.get(name.casefold()))

    names = reference.names
    found = {
        name: [at]
        for name in names
        if (at := position(reference.aliases.get(name, name))) is not None
    }
    if reference.antibodies and len(markers) <= MOST_ANTIBODIES:
        _add_by_gene(found, names - (found.keys() & reference.aliases.keys()), markers)
    for marker, own in reference.genes.items():
        if (at := position(marker)) is not None:
            wanted = {name.casefold() for name in own}
            found = {name: [m for m in meant if m != at] for name, meant in found.items()}
            for name in names:
                if name.casefold() in wanted:
                    found.setdefault(name, []).append(at)
    return {name: meant for name, meant in found.items() if meant}


def _add_by_gene(found: Meanings, names: set[str], markers: Sequence[str]) -> None:
    keys = {name: gene_key(name) for name in names}
    symbols = set(keys.values())
    genes = [genes_of(marker, symbols) for marker in markers]
    for name in found.keys() & names:
        (at,) = found[name]
        # The gene PLAT is not the marker pLAT, where the reference has LAT as well.
        if name != markers[at] and name in OTHER_GENES and genes[at] & symbols - {keys[name]}:
            del found[name]
    named = {at for meant in found.values() for at in meant}
    carriers = defaultdict(set)
    for at, own in enumerate(genes):
        for gene in own or [gene_key(markers[at])]:
            carriers[gene].add(at)
    for name, key in keys.items():
        if name in found:
            # A reference that is written in the panel's names means each marker by its own.
            found[name] += sorted(carriers.get(key, set()) - named)
        else:
            # Symbols stand for themselves; "ERK1/2" and "AKT" are families, and A_B a complex.
            family = frozenset() if "_" in name and name.isupper() else genes_of(name)
            own = family or frozenset({key})
            found[name] = sorted({at for gene in own for at in carriers.get(gene, ())})


def choose_columns(reference: Reference, meanings: Meanings) -> Pair | None:
    """The user's, or the header's unless two others join far more of the markers."""
    if (table := reference.table) is None or reference.columns:
        return reference.columns

    def links(ends: Pair) -> int:
        rows = set(zip(*(table.columns[end] for end in ends), strict=True))
        return sum(a in meanings and b in meanings and meanings[a] != meanings[b] for a, b in rows)

    matching = [title for title, names in table.columns.items() if meanings.keys() & set(names)]
    best = max(combinations(matching, 2), key=links, default=table.ends)
    if set(best) == set(table.ends) or links(best) <= 2 * links(table.ends):
        return table.ends
    titles = list(table.columns)
    backwards = titles.index(table.ends[0]) > titles.index(table.ends[1])
    return (best[1], best[0]) if backwards else best
