"""`fit`, `compare` and `analyse`."""

import argparse
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from edgewise import library
from edgewise.cli.flags import add_flags, add_input_flags, take
from edgewise.cli.terminal import StageLines, print_csv, say
from edgewise.core.errors import InputError
from edgewise.core.phrases import counted
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS, MAIN_FIT, format_of
from edgewise.exports.methods import reference_sentence, selection_sentence
from edgewise.exports.report import write_report
from edgewise.library.inputs import OPTION_READERS, SIDE_FILES
from edgewise.library.networks import named
from edgewise.models.registry import MODEL_NAMES, all_models, get_model
from edgewise.results.network import Network
from edgewise.views.catalog import analyses
from edgewise.workflow import checked

HELP_FLAGS = {"-h", "--help"}
FIGURE_FLAGS = {"drawing": "layout", "panels": "panels", "panel_names": "panel_names"}
FIGURE_FLAGS |= {"figure_width": "width", "colour_by": "colour_by", "caption": "caption"}
FIGURE_FLAGS |= {"show_comparison": "comparison", "show_targets": "show_targets"}


def fit(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    _print_edges(*_fit(_parse(parser, arguments)))


def compare(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    _add_shared_flags(parser)
    add_flags(parser, "the comparison", get_model("compare").options.model_fields)
    add_flags(parser, "the printed table", {"table": Display.model_fields["table"]})
    network, display, outputs = _fit(
        vars(parser.parse_intermixed_args(arguments)) | {"model": "compare"}
    )
    for name, table in (("levels", network.levels()), ("frequencies", network.frequencies())):
        if len(table) and name != display.table:
            say(f"{table['selected'].sum()} of {len(table)} {name} changed: see --table {name}.")
    _print_edges(network, display, outputs)


def analyse(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    known = analyses()
    parser.add_argument("analysis", metavar="ANALYSIS", help=", ".join(known))
    if not arguments or arguments[0] in HELP_FLAGS:
        parser.epilog = "For an analysis's options, run: edgewise analyse ANALYSIS --help"
        parser.parse_args(arguments)
    analysis = named(known, arguments[0], "analysis")
    parser.description = analysis.sentence
    own = analysis.question.model_fields
    values = _parse(parser, arguments, own)
    del values["analysis"]
    question = take(values, own)
    checked(analysis.question, question, f"The {analysis.name} analysis")
    network, display, outputs = _fit(values)
    answer = library.analyse(network, analysis.name, progress=StageLines(), **question)
    _write(network, display, outputs, {analysis.name: answer})
    print(answer.model_dump_json(indent=2))


def _add_shared_flags(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    group = parser.add_argument_group("output")
    group.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=f"Also write this file, by its extension: {', '.join(FORMATS)}. May be repeated",
    )
    group.add_argument(
        "--threshold", metavar="X", help=Display.model_fields["threshold"].description
    )
    group.add_argument(
        "--by-population",
        action="store_true",
        help=Display.model_fields["by_population"].description,
    )
    group.add_argument(
        "--show-population", metavar="NAME", help=Display.model_fields["population"].description
    )
    fields = Display.model_fields
    group.add_argument("--show-names", action="store_true", help=fields["show_names"].description)
    add_flags(parser, "figures", {flag: fields[name] for flag, name in FIGURE_FLAGS.items()})


def _parse(
    parser: argparse.ArgumentParser, arguments: list[str], own: dict[str, FieldInfo] | None = None
) -> dict[str, Any]:
    _add_shared_flags(parser)
    parser.add_argument(
        "--model", metavar="M", help=f"{', '.join(MODEL_NAMES)}; by default, by the table's shape"
    )
    taken = dict(own or {})
    add_flags(parser, "the analysis", taken)

    def add_model(name: str) -> None:
        fields = get_model(name).options.model_fields
        new = {option: field for option, field in fields.items() if option not in taken}
        add_flags(parser, f"{'further ' if new != fields else ''}options of {name}", new)
        taken.update(new)

    # Importing every model takes time, so the others' flags are added only when needed.
    probe = argparse.ArgumentParser(add_help=False, allow_abbrev=False, prog=parser.prog)
    probe.add_argument("--model", default="sparse")
    add_model(probe.parse_known_args(arguments)[0].model)
    if HELP_FLAGS & set(arguments) or parser.parse_known_intermixed_args(arguments)[1]:
        for model in all_models():
            add_model(model.name)
    return vars(parser.parse_intermixed_args(arguments))


def _fit(values: dict[str, Any]) -> tuple[Network, Display, list[Path]]:
    files, outputs = values.pop("files"), values.pop("out")
    look = {FIGURE_FLAGS[flag]: value for flag, value in take(values, FIGURE_FLAGS).items()}
    look["population"] = values.pop("show_population")
    look |= take(values, ["threshold", "by_population", "table", "show_names"])
    display = checked(Display, look, "An export")
    inputs = [
        *files,
        *filter(None, map(values.get, [*SIDE_FILES, *OPTION_READERS])),
    ]
    for path in outputs:
        format_of(path)
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
            raise InputError(f"{path} is one of the input files. Give --out another name.")
    network = library.fit(files, progress=StageLines(), **values)
    rows, nodes = network.prepared.row_noun, network.prepared.node_noun
    say(
        f"Model {network.model}, seed {network.seed}: {counted(len(network.markers), nodes)}, "
        f"{counted(sum(sample.count for sample in network.samples), rows)}."
    )
    for note in network.notes:
        say(f"{'Warning' if note.level == 'warning' else 'Note'}: {note.text}")
    for describe in (selection_sentence, reference_sentence):
        if sentence := describe(network.within(display.population), display):
            say(sentence)
    return network, display, outputs


def _print_edges(network: Network, display: Display, outputs: list[Path]) -> None:
    _write(network, display, outputs, {})
    print_csv(FORMATS["csv"].write(network, display))


def _write(
    network: Network, display: Display, outputs: list[Path], answers: dict[str, Any]
) -> None:
    for path in outputs:
        form = format_of(path)
        if form.extension == "html":
            path.write_bytes(write_report({MAIN_FIT: network}, display, {MAIN_FIT: answers}))
        else:
            path.write_bytes(form.write(network, display))
        say(f"Wrote {path}")
