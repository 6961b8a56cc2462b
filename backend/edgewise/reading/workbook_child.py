"""Loads a workbook's visible sheets, as a program of its own.

calamine sets memory aside for the whole rectangle around a sheet's cells, and aborts its process
when there is none. One stray cell far from the table can ask for gigabytes.
"""

import pickle
import sys
from contextlib import suppress
from pathlib import Path

DAMAGED, OVERSIZED = 3, 4
# What any workbook may take, and what each byte of its file adds.
MEMORY, MEMORY_A_BYTE = 250_000_000, 300
AREA, AREA_A_BYTE = 100_000, 10


def limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit holds already
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main(path: Path) -> int:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    size = path.stat().st_size
    limit_memory(MEMORY + MEMORY_A_BYTE * size)
    room, filled = AREA + AREA_A_BYTE * size, []
    try:
        with path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                room -= sheet.height * sheet.width
                if room < 0:
                    return OVERSIZED
                if cells := sheet.to_python():
                    filled.append((about.name, cells))
        pickle.dump(filled, sys.stdout.buffer)
    except MemoryError:
        return OVERSIZED
    except BaseException as error:  # a garbled file can make calamine panic, which is no Exception
        return OVERSIZED if "limit exceeded" in str(error) else DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
