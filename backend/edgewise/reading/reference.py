"""A known network that results are scored against."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.reading.edge_lists import Pair, read_adjacency, read_arrows, read_sif
from edgewise.reading.link_tables import LinkTable, read_link_table
from edgewise.reading.opening import Source, open_sheet
from edgewise.reading.side_files import read_list, table_in
from edgewise.reading.spelling import Grid, header_key


def _split(names: Any) -> Any:
    texts = [names] if isinstance(names, str) else names
    if not isinstance(texts, list | tuple):
        return names
    return [name.strip() for text in texts for name in str(text).split(",") if name.strip()]


class Matching(Schema):
    """The user's say in how a reference is laid over the markers."""

    columns: tuple[str, str] | None = Field(
        None, description="The reference's two columns, from and to; by default those that match"
    )
    genes: dict[str, Annotated[list[str], BeforeValidator(_split)]] = Field(
        {}, description="A marker and its names in the reference, in place of those found"
    )
    through: int = Field(
        0, ge=0, le=2, description="Count known paths through up to this many unmeasured proteins"
    )


class Reference(Matching):
    name: str
    pairs: list[Pair] = Field(description="(from, to), spelled as in the file")
    aliases: dict[str, str] = Field({}, description="A name in the file and the marker it means")
    table: LinkTable | None = Field(None, description="If it was read from columns")
    antibodies: bool = Field(False, description="Whether antibodies' names match their genes")

    @property
    def names(self) -> set[str]:
        """All that may be ends of its links."""
        columns = self.table.columns.values() if self.table else self.pairs
        return {name for column in columns for name in column} - {""}

    def chosen(self, **choices: Any) -> "Reference":
        """With these fields changed. Columns may be named in any spelling."""
        if asked := choices.get("columns"):
            titles = list(self.table.columns) if self.table else []
            known = {header_key(t): t for t in titles} | {title: title for title in titles}
            choices["columns"] = tuple(known.get(c, known.get(header_key(c))) for c in asked)
            if not titles:
                raise InputError("This reference has no columns to choose between.")
            if None in choices["columns"] or len(set(choices["columns"])) < 2:
                raise InputError(f"Choose two of the reference’s columns: {', '.join(titles)}.")
        return self.model_copy(update=choices)

    def replacing(self, earlier: "Reference | None") -> "Reference":
        """With the names that were mapped for the earlier one."""
        if earlier is None:
            return self
        aliases = self.aliases | earlier.aliases
        return self.chosen(aliases=aliases, genes=earlier.genes, through=earlier.through)


def read_reference(source: Source) -> Reference:
    sheet = open_sheet(source)
    return reference_from(list(sheet.rows()), sheet.name)


def read_names(source: Source) -> list[str]:
    """A list of names, such as regulators."""
    sheet = open_sheet(source)
    return read_list(table_in(list(sheet.rows()), sheet.name))


def reference_from(rows: Grid, name: str) -> Reference:
    grid, table = table_in(rows, name), None
    pairs = read_arrows(rows) or read_sif(rows, name) or read_adjacency(grid)
    if not pairs and (table := read_link_table(grid)):
        pairs = list(zip(*(table.columns[end] for end in table.ends), strict=True))
    distinct = list(dict.fromkeys((a, b) for a, b in pairs if a and b and a != b))
    if not distinct:
        raise InputError(
            f"{name} lists no links. Give two columns of names (from, to), lines such as "
            "“raf --> mek”, a SIF file or a square matrix of 0 and 1."
        )
    return Reference(name=name, pairs=distinct, table=table, antibodies=True)
