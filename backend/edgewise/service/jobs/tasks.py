"""What a child process can be asked to do. Arguments and answers are JSON values."""

import base64
import gzip
import json
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from edgewise import workflow
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.examples import all_examples
from edgewise.reading.reference import Reference, read_reference
from edgewise.reading.sources import NamedFile
from edgewise.results.storage import read_network, write_network
from edgewise.service.jobs import opened
from edgewise.service.jobs.opened import Json
from edgewise.service.store.files import written_whole
from edgewise.study.histogram import histogram
from edgewise.study.inspection import inspect_study
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, open_study
from edgewise.study.summarise.preparation import prepare
from edgewise.views.catalog import analyses, views


def _tiny_study() -> Study:
    cells = np.random.default_rng(0).lognormal(5, size=(300, 4))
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
    all_examples()
    inspect_study(_tiny_study(), Recipe()).model_dump_json()
    views()
    for module in ("networkx", "scipy.optimize", "edgewise.service.api.schemas"):
        import_module(module)


def read(progress: Progress, study: Json) -> Json:
    whole = opened.study(study)
    reading, reference = whole.reading, whole.reference
    return {
        "digest": whole.digest,
        "problems": [problem.model_dump() for problem in reading.problems],
        "reference": reference.model_dump(mode="json") if reference else None,
        "side_files": reading.side_files,
        "cached": [folder.name for folder in reading.workspace.folders],
    }


def inspect(progress: Progress, study: Json, recipe: Json) -> str:
    return inspect_study(opened.study(study), Recipe(**recipe)).model_dump_json()


def count(progress: Progress, study: Json, recipe: Json, column: str) -> str:
    return histogram(opened.study(study), Recipe(**recipe), column).model_dump_json()


def parse_reference(progress: Progress, study: Json, path: str, name: str) -> Json:
    reference = read_reference(NamedFile(Path(path), name))
    return alias_reference(progress, study, reference.model_dump())


def alias_reference(progress: Progress, study: Json, reference: Json) -> Json:
    """With the aliases that the study's table of names gives."""
    aliased = opened.study(study | {"reference": reference}).reference
    return cast(Reference, aliased).model_dump(mode="json")


def write_example(progress: Progress, name: str, folder: str) -> list[str]:
    example = next(example for example in all_examples() if example.name == name)
    return [str(path) for path in example.write(Path(folder))]


def fit(progress: Progress, study: Json, request: Json, earlier: str | None, out: str) -> str:
    """Returns the name of the model, which the table's shape may have decided.

    `earlier`: a result with the same files and recipe, whose summaries spare reading the cells.
    """
    prepared = read_network(Path(earlier)).prepared if earlier else None
    asked = workflow.FitRequest(**request)
    network = workflow.run_fit(opened.study(study, progress), asked, progress, prepared)
    progress("Saving the result")
    with written_whole(Path(out)) as file:
        write_network(network, file)
    return network.model


def _packed(answer: Schema) -> str:
    return base64.b64encode(gzip.compress(answer.model_dump_json().encode(), 3)).decode()


def view(progress: Progress, network: Json, name: str, question: Json) -> str:
    """Gzipped JSON, in base64."""
    chosen = views()[name]
    asked = chosen.question.model_validate(question)
    return _packed(chosen.compute(opened.network(**network), asked))


def edge_table(progress: Progress, network: Json, delta: float | None, rule: str | None) -> str:
    """Gzipped JSON, in base64."""
    from edgewise.service.api.schemas import EdgeTable

    return _packed(EdgeTable.of(opened.network(**network), delta, rule))


def export(
    progress: Progress,
    networks: dict[str, Json],
    format: str,
    display: Json,
    answers: Json,
    title: str,
) -> str:
    """The file, in base64. The first network is the main one."""
    from edgewise.exports.display import Display
    from edgewise.exports.formats import FORMATS
    from edgewise.exports.report import write_report

    loaded = {key: opened.network(**stored) for key, stored in networks.items()}
    shown = Display(**display)
    if format == "html":
        content = write_report(loaded, shown, answers, title)
    else:
        content = FORMATS[format].write(next(iter(loaded.values())), shown)
    return base64.b64encode(content).decode()


def _analysis(name: str, question: Json, network: Json) -> tuple[Any, ...]:
    analysis = analyses()[name]
    return analysis, opened.network(**network), analysis.question.model_validate(question)


def split(progress: Progress, subject: Json) -> list[Any]:
    analysis, network, question = _analysis(**subject)
    return analysis.split(network, question)


def run_part(progress: Progress, subject: Json, part: Any, out: str) -> None:
    analysis, network, question = _analysis(**subject)
    outcome = analysis.run(network, question, part, progress)
    with written_whole(Path(out)) as file:
        file.write(json.dumps(outcome).encode())


def combine(progress: Progress, subject: Json, parts: list[str], out: str) -> None:
    analysis, network, question = _analysis(**subject)
    progress("Putting the parts together")
    outcomes = [json.loads(Path(part).read_bytes()) for part in parts]
    answer = analysis.combine(network, question, outcomes)
    with written_whole(Path(out)) as file:
        file.write(b'{"format_version":1,"answer":%s}' % answer.model_dump_json().encode())
