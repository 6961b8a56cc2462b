"""Known networks with a link a row, as people type them and as databases give them."""

import re

from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.reading.spelling import MISSING_LABELS, Grid, find_column, header_key, is_number
from edgewise.reading.table import number_repeats

FROM_KEYS = (
    *("from", "source", "regulator", "regulatorname", "tf", "tfname", "transcriptionfactor"),
    *("parent", "cause", "kinase", "enzyme", "upstream", "ligand", "bait"),
)
TO_KEYS = (
    *("to", "target", "regulatedname", "regulatedgene", "targetgene", "child", "substrate"),
    *("downstream", "receptor", "prey", "geneid", "gene", "genename", "effect"),
)
NODE = "gene|protein|node|marker|entity|interactor|partner|symbol|name|item"
# Two headers that differ only by these words are the two ends of a link.
ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("enzyme", "substrate"),
    ("kinase", "substrate"),
    ("regulator", "target"),
    ("tf", "target"),
)
HEADER_WORDS = re.compile(
    r"(?:edge|link|row)?id|(?:relation(?:ship)?|interaction|edge|link)?(?:type)?|effect|sign|mode"
    r"|weight|score|evidence|sources?|references?|pmids?|notes?"
)
RELATION = re.compile(
    r"[-+?<>|= ]+|pp|pd|unknown|true|false|(?:up|down)?[- ]?(?:activat|inhibit|repress|bind"
    r"|stimulat|regulat|interact|phosphorylat|dephosphorylat)[a-z -]*",
    re.I,
)
UNDIRECTED = re.compile("interactor|partner|combinedscore|stringid")
DATABASE_KEYS = ("sources", "resources", "sourcedatabase", "database", "databases")
PAPER_KEYS = (
    *("pmid", "pmids", "pubmedid", "pubmed", "references", "reference", "publicationsource"),
    "publicationidentifiers",
)
PUBMED_ID = re.compile(r"(?<![\w./])\d{6,8}(?![\w.])")
MITAB_SYMBOL = re.compile(r"([^:|]+)\(gene name\)|locuslink:([A-Za-z][^|(]*)")
MOST_COLUMNS = 8
GLANCE = 2_000


class LinkTable(Schema):
    columns: dict[str, list[str]] = Field(description="Those that may name the ends of links")
    ends: tuple[str, str] = Field(description="The two that do, to go by the header")
    sources: list[str] = Field(description="By row, its databases and papers; or empty")
    directed: bool


def edge_columns(header: list[str]) -> tuple[int, int] | None:
    """The ends that a header names; gene symbols where it has several kinds of name."""
    source, target = find_column(header, FROM_KEYS), find_column(header, TO_KEYS)
    plain = [] if source is None or target is None else [(source, target)]
    return next(iter(_twins(header) + plain), None) if len(header) < 200 else None


def _twins(header: list[str]) -> list[tuple[int, int]]:
    keys = list(map(header_key, header))
    found = []
    for at, key in enumerate(keys):
        others = [key.replace(first, second, 1) for first, second in ENDS]
        for first, second in ("ab", "12"):
            others.append(re.sub(f"({NODE}){first}$", rf"\g<1>{second}", key))
        if re.search(NODE, key):
            found += [(at, keys.index(other)) for other in others if other != key and other in keys]
    found = [ends for ends in found if not re.search("type|organism|tax|database", keys[ends[0]])]
    liked = ("symbol", "^(?!.*(id|systematic|entrez|synonym|alias|accession))", "^altid")
    return sorted(found, key=lambda ends: [not re.search(word, keys[ends[0]]) for word in liked])


def read_link_table(grid: Grid) -> LinkTable | None:
    ends = edge_columns(grid[0])
    headed = bool(ends) or _has_header(grid)
    header, body = (grid[0], grid[1:]) if headed else ([""] * len(grid[0]), grid)
    if len(header) < 2 or not body:
        return None
    # DREAM's gold standards list absent links too, with a 0.
    if not ends and len(header) == 3 and {row[2] for row in body} == {"0", "1"}:
        body = [row for row in body if row[2] == "1"]
    glance = list(zip(*body[:: len(body) // GLANCE + 1], strict=True))
    named = [at for at, cells in enumerate(glance) if _holds_names(cells)]
    if ends is None:
        nodes = [at for at in named if not HEADER_WORDS.fullmatch(header_key(header[at]) or "-")]
        ends = (nodes[0], nodes[1]) if len(nodes) > 1 else (0, 1)
    twins = [at for pair in _twins(header) for at in pair if _is_short(glance[at])]
    varied = [at for at in named if len(set(glance[at])) > min(10, len(glance[at]) / 10)]
    kept = sorted(list(dict.fromkeys([*ends, *twins, *varied]))[:MOST_COLUMNS])
    titles = number_repeats(cell or f"Column {at + 1}" for at, cell in enumerate(header))
    return LinkTable(
        columns={titles[at]: [_name(row[at]) for row in body] for at in kept},
        ends=(titles[ends[0]], titles[ends[1]]),
        sources=_sources(header, body, glance),
        directed=not any(UNDIRECTED.search(header_key(cell)) for cell in header),
    )


def lists_relations(grid: Grid) -> bool:
    """Two columns of names and one that says what the one does to the other, as in TRRUST."""
    columns = list(zip(*grid[1:], strict=True))
    worded = [
        cells for cells in columns if all(len(c) > 1 and RELATION.fullmatch(c) for c in cells)
    ]
    return bool(worded) and len(columns) <= 6 and sum(map(_holds_names, columns)) == 2


def _has_header(grid: Grid) -> bool:
    return any(HEADER_WORDS.fullmatch(header_key(cell) or "-") for cell in grid[0]) or any(
        len(cells) > 2 and cells[0] and not is_number(cells[0]) and all(map(is_number, cells[1:]))
        for cells in zip(*grid[:20], strict=True)
    )


def _is_short(cells: tuple[str, ...]) -> bool:
    return 2 * sum(0 < len(_name(cell)) <= 30 for cell in cells) > len(cells)


def _holds_names(cells: tuple[str, ...]) -> bool:
    others = sum(bool(is_number(cell) or RELATION.fullmatch(cell) or ";" in cell) for cell in cells)
    return 2 * others < len(cells) and _is_short(cells)


def _name(cell: str) -> str:
    if ":" in cell and (symbol := MITAB_SYMBOL.search(cell)):
        return symbol[1] or symbol[2]
    return "" if cell == "-" or cell in MISSING_LABELS else cell


def _sources(header: list[str], body: Grid, glance: list[tuple[str, ...]]) -> list[str]:
    databases, papers = find_column(header, DATABASE_KEYS), find_column(header, PAPER_KEYS)
    score = find_column(header, ["combinedscore"])
    if not any(header):
        cited = (
            at for at, cells in enumerate(glance) if at > 1 and all(map(PUBMED_ID.match, cells))
        )
        papers = next(cited, None)

    def of(row: list[str]) -> str:
        # OmniPath lists a database again for each route by which it came, as "SIGNOR_ProtMapper".
        named = [] if databases is None else row[databases].split(";")
        found = list(dict.fromkeys(name.partition("_")[0] for name in named if name))[:8]
        if score is not None:
            found.append(f"Score {row[score]}")
        if papers is not None:
            found += [f"PMID {n}" for n in list(dict.fromkeys(PUBMED_ID.findall(row[papers])))[:3]]
        return ";".join(found)

    return [] if databases is papers is score is None else list(map(of, body))
