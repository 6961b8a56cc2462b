"""Parquet and Feather files as sheets, read a batch at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from edgewise.core.errors import InputError
from edgewise.core.limits import Limits
from edgewise.reading.sheets import BLOCK_CELLS, HEAD_ROWS, Sheet, spell


class ArrowSheet(Sheet):
    def __init__(self, path: Path, name: str, limits: Limits) -> None:
        self.path, self.name, self._limits = path, name, limits
        self.head = list(islice(self.rows(), HEAD_ROWS // 6))

    def rows(self) -> Iterator[list[str]]:
        for number, batch in enumerate(self._batches(HEAD_ROWS)):
            if not number:
                yield ["" if name.startswith("__index_level") else name for name in batch]
            for row in zip(*(column.to_pylist() for column in batch.values()), strict=True):
                yield ["" if cell is None else spell(cell) for cell in row]

    def batches(self, skip: int, marks: Sequence[str]) -> Iterator[list[pa.Array]]:
        for batch in self._batches(max(HEAD_ROWS, BLOCK_CELLS // len(marks))):
            yield list(batch.values())

    def _batches(self, rows: int) -> Iterator[dict[str, pa.Array]]:
        from pyarrow import parquet

        try:
            with self.path.open("rb") as stream:
                if stream.read(4) == b"PAR1":
                    about = parquet.read_metadata(stream)
                    # Repeated words stay packed until their size is known.
                    file = parquet.ParquetFile(stream, read_dictionary=range(about.num_columns))
                    groups = map(about.row_group, range(about.num_row_groups))
                    stated = sum(group.total_byte_size for group in groups)
                    self._check(max(stated, 2 * about.num_rows * about.num_columns))
                    batches = file.iter_batches(rows)
                else:
                    file = pa.ipc.open_file(stream)
                    batches = map(file.get_batch, range(file.num_record_batches))
                as_text = 0
                for batch in batches:
                    as_text += sum(map(_size_as_text, batch.columns))
                    self._check(as_text)
                    # pandas stores a frame's index after its columns.
                    names = sorted(batch.column_names, key=lambda name: name[:7] != "__index")
                    yield {name: _plain(batch[name]) for name in names if _is_flat(batch[name])}
        except (pa.ArrowException, OSError, ValueError, KeyError):
            raise InputError(f"{self.name} is cut short or damaged. Save it again.") from None

    def _check(self, as_text: int) -> None:
        """Equal values take next to no room in these formats."""
        self._limits.check_unpacked(self.name, as_text, self.path.stat().st_size)


def _size_as_text(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return 2 * len(column)


def _is_flat(column: pa.Array) -> bool:
    return not pa.types.is_nested(column.type) and "binary" not in str(column.type)


def _plain(column: pa.Array) -> pa.Array:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    numeric = any(is_kind(column.type) for is_kind in kinds)
    return column.cast(pa.float64(), safe=False) if numeric else column.cast(pa.string())
