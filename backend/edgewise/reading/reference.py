"""A known network that results are scored against."""

from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.reading.edge_lists import read_pairs
from edgewise.reading.opening import Source, open_sheet
from edgewise.reading.side_files import read_list, table_in
from edgewise.reading.spelling import Grid


class Reference(Schema):
    name: str
    pairs: list[tuple[str, str]] = Field(description="(from, to), spelled as in the file")
    aliases: dict[str, str] = Field({}, description="A name in the file and the marker it means")


def read_reference(source: Source) -> Reference:
    sheet = open_sheet(source)
    return reference_from(list(sheet.rows()), sheet.name)


def read_names(source: Source) -> list[str]:
    """A list of names, such as regulators."""
    sheet = open_sheet(source)
    return read_list(table_in(list(sheet.rows()), sheet.name))


def reference_from(rows: Grid, name: str) -> Reference:
    return Reference(name=name, pairs=read_pairs(rows, table_in(rows, name), name))
