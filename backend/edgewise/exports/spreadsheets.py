"""The edge table as CSV and xlsx."""

import io
from math import isfinite
from typing import Any

import pandas as pd

from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from edgewise.results.kinds import Difference
from edgewise.results.network import Network

FORMULA_START = r"^(?=[=+\-@\t\r])"


def _table(network: Network, display: Display, kind: str) -> pd.DataFrame:
    if kind == "links":
        return network.ranked(display, by_population=display.by_population, marks=True)
    return network.levels() if kind == "levels" else network.frequencies()


def write_csv(network: Network, display: Display) -> bytes:
    return as_csv(_table(network, display, display.table))


def as_csv(table: pd.DataFrame) -> bytes:
    table = table.copy()
    for name in table.select_dtypes(object):
        # Spreadsheets run a cell that starts like a formula, unless an apostrophe leads it.
        table[name] = table[name].replace(FORMULA_START, "'", regex=True)
    for name in table.select_dtypes(bool):
        table[name] = table[name].map({True: "true", False: "false"})
    text = table.to_csv(index=False, lineterminator="\n", float_format="%.12g")
    # Excel garbles Greek letters and accents unless a byte-order mark comes first.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def write_xlsx(network: Network, display: Display) -> bytes:
    from xlsxwriter import Workbook

    tables = {"Edges": _table(network, display, "links")}
    if isinstance(network.estimate, Difference):
        further = {"Levels": network.levels(), "Frequencies": network.frequencies()}
        if network.own_networks and not display.by_population:
            further = {"By population": network.ranked(display, by_population=True)} | further
        tables |= {name: table for name, table in further.items() if len(table)}
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            for column, (header, values) in enumerate(table.items()):
                sheet.write_string(0, column, str(header), book.add_format({"bold": True}))
                _write_column(sheet, column, values)
            sheet.freeze_panes(1, 2)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            sheet.set_column(0, table.shape[1] - 1, 18)
        methods = book.add_worksheet("Methods")
        methods.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
        for row, line in enumerate(methods_text(network, display).splitlines()):
            methods.write_string(row, 0, line)
    return file.getvalue()


def _write_column(sheet: Any, column: int, values: pd.Series) -> None:
    """Text is written as text, so that none of it becomes a formula or a link."""
    for row, (value, known) in enumerate(zip(values.tolist(), values.notna(), strict=True), 1):
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float) and isfinite(value):
            sheet.write_number(row, column, value)
        elif known and value != "":
            sheet.write_string(row, column, str(value))
