"""Parquet and Feather files as sheets, read a batch at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa

from edgewise.core.errors import InputError
from edgewise.reading.sheets import BLOCK_CELLS, HEAD_ROWS, Sheet, spell


class ArrowSheet(Sheet):
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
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
                    batches = parquet.ParquetFile(stream).iter_batches(rows)
                else:
                    file = pa.ipc.open_file(stream)
                    batches = map(file.get_batch, range(file.num_record_batches))
                for batch in batches:
                    # pandas stores a frame's index after its columns.
                    names = sorted(batch.column_names, key=lambda name: name[:7] != "__index")
                    yield {name: _plain(batch[name]) for name in names if _is_flat(batch[name])}
        except (pa.ArrowException, OSError, ValueError, KeyError):
            raise InputError(f"{self.name} is cut short or damaged. Save it again.") from None


def _is_flat(column: pa.Array) -> bool:
    return not pa.types.is_nested(column.type) and "binary" not in str(column.type)


def _plain(column: pa.Array) -> pa.Array:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    numeric = any(is_kind(column.type) for is_kind in kinds)
    return column.cast(pa.float64(), safe=False) if numeric else column.cast(pa.string())
