"""Makes the stored studies that later versions must open: `python -m tests.service.stored_study`.

Run it at a release whose stored formats are new. It adds a backup named after the version, with
what the API then said of it; keep the old ones.
"""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.service.backup import backup
from edgewise.version import __version__
from tests.servers import running_server
from tests.service.tables import chain_file, chain_frame

STORED = Path(__file__).with_name("stored")
EXPECTED = "expected.json"
KNOWN = ("known.csv", b"from,to\na,b\nb,gamma\ngamma,d\n")
REGULATORS = ["gene0", "gene1", "gene2"]
FEW = {"chains": 2, "target_error": 0.025}
COMPARISON = {"model": "compare", "between": ["rest", "treated"]}
PAIR = {"source": "a", "target": "b"}
VIEWS = {
    "graph": ({}, ["model", "markers", "conditions", "donors"]),
    "edge": (PAIR, ["marginal", "partial", "explainers", "zero_probability"]),
    "change": (PAIR, ["paired", "agreeing", "within", "pooled"]),
    "comparison": ({}, ["groups", "shifts"]),
    "pathway": ({}, ["control", "targets", "orientations"]),
    "structure": ({}, ["unlinked", "modularity"]),
    "neighbourhood": ({"gene": "gene0"}, ["gene", "missed"]),
    "separation": ({"first": "gene0", "second": "gene3"}, ["independent", "partial_correlation"]),
    "trust": ({}, ["stored_cells"]),
}
"""Each view's question, and the fields of its answer that are findings rather than drawing."""


def treated(cells):
    """A drug sets b, which cuts it off from a. What lies below b follows."""
    change = np.random.default_rng(5).normal(3, 1, len(cells)) - cells["b"]
    return cells.assign(**{name: cells[name] + change for name in "bcd"}).round(3)


def chain_study(server):
    study = server.upload(
        chain_file("one.csv", 1, cells=200),
        ("two.csv", treated(chain_frame(2, cells=200)).to_csv(index=False).encode()),
        ("samples.csv", b"file,condition\none.csv,rest\ntwo.csv,treated\n"),
        KNOWN,
    )
    path = f"/api/studies/{study['id']}"
    server.ask("PATCH", path, json={"name": "Simulated chain", "recipe": {"transform": "none"}})
    server.ask("PATCH", f"{path}/reference", json={"aliases": {"gamma": "c"}})
    fits = [
        {"model": "sparse", **FEW},
        {"model": "neighbourhood", **FEW},
        {"model": "glasso"},
        {"model": "hub-glasso"},
        {"model": "hill-climb", "bootstrap": 10},
        {"model": "nodewise"},
        {"model": "causal", "control": "rest", "targets": [["treated", "b"]]},
        COMPARISON,
    ]
    return study, fits, {"replicates": {"sizes": [100], "subsets": 2}, "sensitivity": {}}


def donor_study(server):
    groups = {"rest": chain_frame(3).round(3), "treated": treated(chain_frame(4))}
    cells = pd.concat(groups, names=["condition"]).reset_index("condition")
    cells["donor"] = np.tile(np.repeat(["D1", "D2", "D3", "D4"], 150), 2)
    study = server.upload(("donors.csv", cells.to_csv(index=False).encode()))
    return study, [{"model": "sparse", "where": {"condition": "rest"}, **FEW}, COMPARISON], {}


def gene_study(server):
    """Wide enough that not every pair is stored. Each regulator drives four genes."""
    levels = np.random.default_rng(4).normal(size=(205, 40))
    levels[3:15] = 0.5 * levels[3:15] + np.tile(levels[:3], (4, 1))
    genes = pd.Index([f"gene{number}" for number in range(205)], name="gene")
    matrix = pd.DataFrame(levels + 8, genes, [f"sample{number}" for number in range(40)])
    known = "from,to\n" + "".join(f"gene{target % 3},gene{target}\n" for target in range(3, 15))
    study = server.upload(
        ("expression.csv", matrix.round(2).to_csv().encode()), ("known.csv", known.encode())
    )
    fits = [
        {"model": "hill-climb", "regulators": REGULATORS},
        {"model": "nodewise", "regulators": REGULATORS},
        {"model": "glasso", "edges": 20},
    ]
    return study, fits, {"methods": {"most_edges": 20}, "bootstrap": {"resamples": 10}}


def record_fit(server, fit):
    path, views = f"/api/fits/{fit}", {}
    for name, (question, fields) in VIEWS.items():
        if (answer := server.get(f"{path}/views/{name}", params=question)).is_success:
            views[name] = {field: answer.json()[field] for field in fields}
    return {
        "edges": server.ask("GET", f"{path}/edges"),
        "views": views,
        "csv": server.post(f"{path}/exports/csv", json={"threshold": 0.3}).text,
        "recipe": server.ask("POST", f"{path}/exports/json"),
    }


def record(server, study, requests, analyses):
    """Runs the fits and the first one's analyses, and shares them all in one link."""
    fits = [server.fit(study["id"], **options)["id"] for options in requests]
    paths = [f"/api/fits/{fits[0]}/analyses/{name}" for name in analyses]
    for path, question in zip(paths, analyses.values(), strict=True):
        server.ask("POST", path, json=question)
        assert server.ended(path)["status"] == "done"
    link = {"view": "a=1", "companions": fits[1:]}
    url = server.ask("POST", f"/api/fits/{fits[0]}/links", json=link)["url"]
    paths += [f"/api/studies/{study['id']}", f"/api/studies/{study['id']}/fits"]
    return {
        "token": url.split("#")[1],
        "answers": {path: server.ask("GET", path) for path in paths},
        "fits": {fit: record_fit(server, fit) for fit in fits},
    }


def main():
    archive = STORED / f"{__version__}.zip"
    with tempfile.TemporaryDirectory() as folder, running_server(folder) as server:
        studies = (chain_study, donor_study, gene_study)
        expected = {study.__name__: record(server, *study(server)) for study in studies}
        backup(Path(folder, "backup.zip"), server.data_dir)
        with (
            zipfile.ZipFile(Path(folder, "backup.zip")) as saved,
            zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed,
        ):
            for name in saved.namelist():
                packed.writestr(name, saved.read(name))
            packed.writestr(EXPECTED, json.dumps(expected))
    print(f"Wrote {archive}")


if __name__ == "__main__":
    main()
