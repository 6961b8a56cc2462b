"""What a child process can be asked to do."""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from edgewise import workflow
from edgewise.core.messages import Note
from edgewise.core.parts import shared_through
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.exports.report import write_report
from edgewise.reading.reference import Reference, read_reference
from edgewise.reading.sources import Kind, NamedFile
from edgewise.results.names import names_in
from edgewise.results.network import Network
from edgewise.results.sharing import names_left_as_they_are, neutral_names, shared_view
from edgewise.results.storage import read_network, write_network
from edgewise.service.api.schemas import EdgeTable, ReaderName
from edgewise.service.jobs import opened
from edgewise.service.jobs.board import Board
from edgewise.service.jobs.messages import Value
from edgewise.service.jobs.provisional import Previewer
from edgewise.service.store.files import written_whole
from edgewise.service.store.folder import StoredNetwork, StoredStudy, board_of, provisional_of
from edgewise.service.store.tables import Json
from edgewise.study.arrange.stages import with_side_files
from edgewise.study.cell_map import CellMap, map_cells
from edgewise.study.inspection import inspect_study
from edgewise.study.overview import Density, DensityQuestion, Histogram, Populations
from edgewise.study.plots import density, histogram
from edgewise.study.populations import label_cells
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, open_study
from edgewise.study.summarise.preparation import prepare
from edgewise.views.catalog import analyses, views
from edgewise.views.declarations import Analysis


def _tiny_study() -> Study:
    cells = np.random.default_rng(0).lognormal(5, size=(300, 4))
    cells[::2, 0] *= 10_000  # Two populations, so that their kernels are loaded too.
    with TemporaryDirectory() as folder:
        path = Path(folder, "cells.csv")
        np.savetxt(path, cells, delimiter=",", header="a,b,c,d", comments="")
        return open_study(path)


def warm_up_models(progress: Progress) -> None:
    prepare(_tiny_study(), Recipe())
    workflow.warm_up(["sparse"])


def compile_models(progress: Progress) -> None:
    """Into numba's cache, for the other children. It leaves this one fit for nothing urgent."""
    if hasattr(os, "nice"):
        os.nice(19)
    workflow.warm_up()


def warm_up_readers(progress: Progress) -> None:
    inspect_study(_tiny_study(), Recipe()).model_dump_json()
    views()
    for module in ("networkx", "scipy.optimize"):
        import_module(module)


def unwatched(call: Callable[[], Value], progress: Progress) -> Value:
    return call()


class Contents(NamedTuple):
    digest: str
    problems: list[Json]
    reference: Reference | None
    side_files: dict[Kind, str]
    cached: list[str]
    """The folders of the study's cache that these files use."""
    names: dict[str, dict[str, str]]


def read(study: StoredStudy, recipe: Recipe | None = None) -> Contents:
    whole = opened.study(study)
    placed = with_side_files(whole, recipe or Recipe())
    problems = [problem.model_dump() for problem in placed.reading.problems]
    cached = [folder.name for folder in whole.reading.workspace.folders]
    names = {path.name: own for path, own in whole.reading.contents.items()}
    side_files = placed.reading.side_files
    return Contents(whole.digest, problems, placed.reference, side_files, cached, names)


def inspect(study: StoredStudy, recipe: Recipe) -> str:
    """As JSON, since a gene panel is long."""
    return inspect_study(opened.study(study), recipe).model_dump_json()


def state_design(study: StoredStudy, request: Json) -> list[Note]:
    return workflow.state_design(opened.study(study), workflow.FitRequest(**request))


def count(study: StoredStudy, recipe: Recipe, column: str) -> Histogram:
    return histogram(opened.study(study), recipe, column)


def populations(study: StoredStudy, recipe: Recipe) -> Populations:
    return label_cells(opened.study(study), recipe)[0]


def cell_map(study: StoredStudy, recipe: Recipe) -> CellMap:
    return map_cells(opened.study(study), recipe)


def count_pairs(study: StoredStudy, recipe: Recipe, asked: DensityQuestion) -> Density:
    return density(opened.study(study), recipe, asked)


def parse_reference(study: StoredStudy, file: NamedFile) -> Reference | None:
    return aliased_reference(study.with_reference(read_reference(file).model_dump()))


def aliased_reference(study: StoredStudy) -> Reference | None:
    """With the aliases that the study's table of names gives."""
    return opened.study(study).reference


def fit(
    study: StoredStudy, request: Json, earlier: Path | None, out: Path, progress: Progress
) -> str:
    """Returns the name of the model, which the table's shape may have decided.

    `earlier`: a result with the same files and recipe, whose summaries spare reading the cells.
    """
    prepared = read_network(earlier).prepared if earlier else None
    asked = workflow.FitRequest(**request)
    previewer = Previewer(progress, provisional_of(out))
    with shared_through(Board(board_of(out))):
        network = workflow.run_fit(opened.study(study, progress), asked, previewer, prepared)
    progress("Saving the result")
    with written_whole(out) as file:
        write_network(network, file)
    return network.model


class _FitEnded(Exception):
    pass


def help_fit(
    study: StoredStudy, request: Json, earlier: Path | None, out: Path, progress: Progress
) -> None:
    """Does parts of the fit that another worker is running, until that takes its board away."""
    board = Board(board_of(out), helping=True)

    def while_wanted(stage: str, fraction: float | None = None) -> None:
        if not board.folder.is_dir():
            raise _FitEnded
        progress(stage, fraction)

    prepared = read_network(earlier).prepared if earlier else None
    with suppress(_FitEnded), shared_through(board):
        asked = workflow.FitRequest(**request)
        workflow.run_parts(opened.study(study, while_wanted), asked, while_wanted, prepared)


def _packed(answer: Schema) -> bytes:
    return gzip.compress(answer.model_dump_json().encode(), 3)


def view(network: StoredNetwork, name: str, question: Json, population: str | None) -> bytes:
    declared, shown = views()[name], opened.network(network).within(population)
    return _packed(declared.compute(shown, declared.question(**question)))


def edge_table(
    network: StoredNetwork, delta: float | None, rule: str | None, by_population: bool
) -> bytes:
    return _packed(EdgeTable.of(opened.network(network), delta, rule, by_population))


def export(
    networks: dict[str, StoredNetwork], format: str, display: Display, answers: Json, title: str
) -> bytes:
    """The first network is the main one."""
    loaded = {key: opened.network(stored) for key, stored in networks.items()}
    if format == "html":
        return write_report(loaded, display, answers, title)
    return FORMATS[format].write(next(iter(loaded.values())), display)


def reader_names(networks: list[StoredNetwork], chosen: Json) -> Json:
    """Every name that the readers of these networks can see."""
    names: dict[tuple[str, str], ReaderName] = {}
    others: dict[str, set[str]] = defaultdict(set)
    for network in map(opened.network, networks):
        neutral = neutral_names(network)
        for kind, own in names_in(network).items():
            for name in own:
                label, wanted = neutral[kind].get(name, name), chosen.get(kind, {}).get(name)
                row = ReaderName(kind=kind, name=name, neutral=label, chosen=wanted)
                names.setdefault((kind, name), row)
        for kind_in_words, found in names_left_as_they_are(network).items():
            others[kind_in_words].update(found)
    return {
        "names": list(names.values()),
        "as_they_are": {kind: sorted(own) for kind, own in others.items() if own},
    }


def reader_view(network: StoredNetwork, view: str) -> str:
    return shared_view(opened.network(network), view)


class Subject(NamedTuple):
    analysis: str
    question: Json
    network: StoredNetwork

    def open(self) -> tuple[Analysis[Any, Any], Network, Schema]:
        analysis = analyses()[self.analysis]
        return analysis, opened.network(self.network), analysis.question(**self.question)


def split(subject: Subject) -> list[Any]:
    analysis, network, question = subject.open()
    return analysis.split(network, question)


def run_part(subject: Subject, part: Any, out: Path, progress: Progress) -> None:
    analysis, network, question = subject.open()
    outcome = analysis.run(network, question, part, progress)
    with written_whole(out) as file:
        file.write(json.dumps(outcome).encode())


def combine(subject: Subject, parts: list[Path], out: Path, progress: Progress) -> None:
    analysis, network, question = subject.open()
    progress("Putting the parts together")
    outcomes = [json.loads(part.read_bytes()) for part in parts]
    answer = analysis.combine(network, question, outcomes)
    with written_whole(out) as file:
        file.write(b'{"format_version":1,"answer":%s}' % answer.model_dump_json().encode())
