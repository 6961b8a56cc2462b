"""`inspect` and `populations`."""

import argparse
import json

import pandas as pd

from edgewise import library
from edgewise.cli.flags import add_input_flags
from edgewise.cli.terminal import print_csv, printable, say
from edgewise.core.phrases import counted
from edgewise.exports.spreadsheets import as_csv
from edgewise.study.overview import Inspection
from edgewise.study.plan.populations.cell_types import UNASSIGNED


def inspect(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    add_input_flags(parser)
    parser.add_argument("--json", action="store_true", help="Print each file's columns as JSON")
    values = vars(parser.parse_intermixed_args(arguments))
    files, as_json = values.pop("files"), values.pop("json")
    inspection = library.inspect(files, **values)
    if as_json:
        print(json.dumps([file.model_dump() for file in inspection.files], indent=2))
    else:
        print("\n".join(map(printable, _description(inspection).splitlines())))
    for check in inspection.checks:
        say(f"{'Note' if check.level == 'info' else check.level.capitalize()}: {check.sentence}")


def populations(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    add_input_flags(parser)
    values = vars(parser.parse_intermixed_args(arguments))
    found = library.populations(values.pop("files"), **values)
    print_csv(as_csv(found.table))
    if unassigned := int((found.labels == UNASSIGNED).sum()):
        say(f"Note: {counted(unassigned, 'event')} fitted no population.")


def _description(inspection: Inspection) -> str:
    tables = [
        pd.DataFrame([row.model_dump(exclude={"key", "numeric"}) for row in rows])
        .dropna(axis=1, how="all")
        .astype(object)
        .map(lambda value: "" if pd.isna(value) else value)
        .to_string(index=False)
        for rows in (inspection.sheet, inspection.panel)
        if rows
    ]
    if inspection.cleaning:
        shares = {
            gate.name: {s.sample: f"{s.kept / max(1, s.reaching):.1%}" for s in gate.samples}
            for gate in inspection.cleaning
        }
        kept = pd.DataFrame(shares).fillna("").to_string()
        tables.append(f"Kept, of the events that reach each gate:\n{kept}")
    sentences = [inspection.summary, inspection.transform_reason, inspection.compensation_reason]
    gates = [f"Gates: {', '.join(inspection.gates)}"] * bool(inspection.gates)
    return "\n\n".join([" ".join(filter(None, sentences)), *tables, *gates])
