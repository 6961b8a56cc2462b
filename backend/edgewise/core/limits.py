"""How much input Edgewise accepts."""

from pydantic import PositiveInt

from edgewise.core.schema import Schema

GIGABYTE = 10**9


class Limits(Schema):
    file_bytes: PositiveInt = 5 * GIGABYTE
    unpacked_bytes: PositiveInt = 20 * GIGABYTE
    files: PositiveInt = 2_000
    cells: PositiveInt = 200_000_000
    columns: PositiveInt = 65_000
    genes: PositiveInt = 6_000
