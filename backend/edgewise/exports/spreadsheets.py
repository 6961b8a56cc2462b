"""The edge table as CSV and xlsx."""

import io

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
    tables = {"Edges": _table(network, display, "links")}
    if isinstance(network.estimate, Difference):
        further = {"Levels": network.levels(), "Frequencies": network.frequencies()}
        if network.own_networks and not display.by_population:
            further = {"By population": network.ranked(display, by_population=True)} | further
        tables |= {name: table for name, table in further.items() if len(table)}
    file = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with pd.ExcelWriter(file, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        for name, table in tables.items():
            sheet = writer.book.add_worksheet(name)
            # Without this handler, text in braces becomes an array formula despite the options.
            sheet.add_write_handler(
                str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
            )
            table.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 2))
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            sheet.set_column(0, table.shape[1] - 1, 18)
        methods = writer.book.add_worksheet("Methods")
        methods.set_column(0, 0, 120, writer.book.add_format({"text_wrap": True}))
        for row, line in enumerate(methods_text(network, display).splitlines()):
            methods.write_string(row, 0, line)
    return file.getvalue()
