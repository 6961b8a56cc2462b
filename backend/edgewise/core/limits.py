"""How much input Edgewise accepts."""

from pydantic import PositiveInt

from edgewise.core.errors import LimitError
from edgewise.core.schema import Schema

GIGABYTE = 10**9
# Anything may unpack to this many bytes; beyond them, only in proportion to its size.
SMALL_BYTES = 500_000


class Limits(Schema):
    file_bytes: PositiveInt = 5 * GIGABYTE
    unpacked_bytes: PositiveInt = 20 * GIGABYTE
    packing_ratio: PositiveInt = 200
    files: PositiveInt = 2_000
    cells: PositiveInt = 200_000_000
    columns: PositiveInt = 65_000
    genes: PositiveInt = 6_000

    def check_unpacked(self, name: str, unpacked: int, packed: int) -> None:
        if unpacked > self.unpacked_bytes:
            raise LimitError(
                f"{name} unpacks to more than {self.unpacked_bytes / GIGABYTE:g} GB, which is the "
                "limit for a study. Give fewer files, or fewer cells."
            )
        if unpacked > SMALL_BYTES + self.packing_ratio * packed:
            raise LimitError(
                f"{name} unpacks to more than {self.packing_ratio:,} times its size, which is the "
                "limit. If it does hold measurements, give it without compression."
            )
