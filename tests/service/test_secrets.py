"""A secret in every name, keyword and cell that concerns files reaches nobody else."""

import base64
import gzip
import io
import json
import re
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.models.registry import all_models
from edgewise.reading.reference import reference_from
from edgewise.results.kinds import WithPosterior
from edgewise.results.reference import match_reference
from edgewise.results.sharing import Naming, shared
from edgewise.service.api.descriptions import job_fields
from edgewise.service.store.tables import JobRow, LinkRow
from edgewise.views.catalog import analyses, views
from tests.reading import test_workspaces
from tests.reading.fcs_writer import fcs_bytes
from tests.servers import Client
from tests.service.tables import chain_frame

SECRET = "Zebulon"
CHANNELS = ["FITC-A", "PE-A", "APC-A", "PerCP-A"]
MARKERS = ["pErk", "pAkt", "pS6", "pStat3"]
DONORS = [f"{SECRET}{letter}" for letter in "ABCD"]
TUBES = [(donor, condition) for donor in DONORS for condition in ("ctrl", "LPS")]
GATE = {"x": "pErk", "y": "pAkt", "vertices": [[-1e6, -1e6], [1e9, -1e6], [-1e6, 1e9]]}
OPTIONS = {
    "skip": [f"{SECRET} skipped.fcs"],
    "where": {"donor": DONORS},
    "polygons": [GATE | {"name": f"{SECRET}'s gate", "sample": f"{DONORS[0]}_ctrl"}],
}
COMPARISON = {"between": ["ctrl", "LPS"]}
ONE_OF_EACH_KIND = {model.result: model.name for model in reversed(all_models())}.values()


def tube(seed, cells=300):
    values = 300 * np.exp(chain_frame(seed, cells).to_numpy() / 3)
    keywords = dict.fromkeys(["$FIL", "$SRC", "$OP", "$COM", "PATIENT ID", "TUBE NAME"], SECRET)
    return fcs_bytes(values, CHANNELS, markers=MARKERS, instrument=SECRET, keywords=keywords)


def planted_files():
    """With a copy, a damaged file, a control, a tiny and a skipped tube, and stray cells."""
    files = {f"{donor}_{own}.fcs": tube(at) for at, (donor, own) in enumerate(TUBES)}
    files[f"{DONORS[3]}_LPS.fcs"] = tube(7, cells=5)
    sheet = pd.DataFrame(TUBES, columns=["donor", "condition"]).assign(
        file=list(files),
        batch=[f"{SECRET} run {at // 4}" for at in range(8)],
        genotype=[f"{SECRET} family {at // 2 % 2}" for at in range(8)],
        remark=SECRET,
    )
    matrix = pd.DataFrame(np.eye(4) + 0.05 * np.eye(4, k=1), CHANNELS, CHANNELS)
    return files | {
        f"{SECRET}Z copy.fcs": tube(0),
        f"{SECRET} damaged.fcs": tube(20)[:300],
        f"{SECRET} unstained.fcs": tube(21),
        f"{SECRET} skipped.fcs": tube(22),
        f"{SECRET} samples.csv": sheet.to_csv(index=False).encode(),
        f"{SECRET} spillover.csv": matrix.to_csv().encode(),
        f"{SECRET} reference.csv": f"from,to\npErk,pAkt\npAkt,pS6\npS6,{SECRET}\n".encode(),
    }


def readable(content):
    """The text in an export, however it is packed."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            content = b"".join(map(packed.read, packed.namelist()))
    elif content.lstrip().lower().startswith(b"<!doctype html"):
        content = gzip.decompress(base64.b64decode(re.search(rb"H4sI[\w+/=]{200,}", content)[0]))
    return content.decode(errors="replace")


def assert_no_secret(text, place):
    assert not (found := re.search(f"(?is).{{0,80}}{SECRET}.{{0,80}}", text)), (place, found[0])


def assert_exports_keep_it(network, but=()):
    for name, form in FORMATS.items():
        if name not in but and (name != "nc" or isinstance(network.estimate, WithPosterior)):
            assert_no_secret(readable(form.write(network, Display())), name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp(SECRET)
    for name, content in planted_files().items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("model", ONE_OF_EACH_KIND)
def test_no_export_of_any_kind_of_result_holds_it(folder, model):
    network = edgewise.fit(folder, model, **OPTIONS, **(COMPARISON if model == "compare" else {}))
    told = " ".join(note.text for note in network.notes)
    assert f"{SECRET} damaged" in told, "the owner is told"
    assert SECRET in network.reference.name
    assert_exports_keep_it(network, but=["json"])
    public = shared(network, Naming())
    assert_no_secret(repr([public.prepared, public.estimate, public.options]), "the result")
    pd.testing.assert_frame_equal(public.edges(), network.edges())


def test_nor_of_populations_genes_or_conditions_that_are_people(tmp_path):
    paths = [tmp_path / f"{donor}.csv" for donor in DONORS[:2]]
    for at, path in enumerate(paths):
        cells = chain_frame(at).assign(population=["T cells", "B cells"] * 300).astype(object)
        cells.iloc[3, 1] = f"ask {SECRET}"
        cells.to_csv(path, index=False)
    assert_exports_keep_it(network := edgewise.fit(paths))
    assert_exports_keep_it(network.within("B cells"))
    figure = FORMATS["svg"].write(network, Display(panels="conditions", panel_names=DONORS[1:2]))
    assert (b"Condition 1" in figure, b"Condition 2" in figure) == (False, True)
    assert_exports_keep_it(pathway := edgewise.fit(paths, "causal"))
    for network in (comparison := edgewise.compare(paths, DONORS[:2]), pathway):
        view = f"condition={DONORS[0]}&comparison=from {SECRET} to a name since changed"
        report = readable(FORMATS["html"].write(network, Display(view=view)))
        assert_no_secret(report, network.model)
        assert json.loads(report)["view"] == "condition=Condition+1"
        assert DONORS[0] in readable(FORMATS["html"].write(network, Display(show_names=True)))
    for named in (False, True):
        on_screen = Display(comparison=f"from {DONORS[0]} to {DONORS[1]}", show_names=named)
        assert (SECRET in FORMATS["svg"].write(comparison, on_screen).decode()) == named
    genes = pd.DataFrame(
        np.random.default_rng(0).normal(8, 1, (210, 30)),
        [f"gene{at}" for at in range(210)],
        [f"{SECRET}_{at}" for at in range(30)],
    )
    genes.to_csv(tmp_path / f"{SECRET}.csv")
    network = edgewise.fit(tmp_path / f"{SECRET}.csv", "nodewise", regulators=["gene1", SECRET])
    assert SECRET in repr(network.notes)
    assert_exports_keep_it(network, but=["json"])
    with pytest.raises(edgewise.EdgewiseError, match="not a comparison"):
        edgewise.view(network, "pooling")


@pytest.mark.parametrize(
    ("files", "labels", "seen"),
    [
        ("{person}_{label}", ["A", "B"], ["Condition 1", "Condition 2"]),
        ("{person}_{label}", ["d1", "d2"], ["Condition 1", "Condition 2"]),
        (
            "{person}_{label}",
            ["BCRXL", "Ref"],
            [f"Group {n} {c}" for n in "12" for c in ("BCRXL", "Ref")],
        ),
        (SECRET + "_P10{at}_{label}", ["BCRXL", "Ref"], ["BCRXL", "Ref"]),
        ("patient{at}_{label}", ["Cmpd7", "Solvent"], ["Cmpd7", "Solvent"]),
    ],
)
def test_conditions_from_file_names_keep_what_names_nobody(tmp_path, files, labels, seen):
    for seed, ((at, person), label) in enumerate(product(enumerate(DONORS[:2], 1), labels)):
        name = files.format(person=person, label=label, at=at)
        chain_frame(seed, 60).to_csv(tmp_path / f"{name}.csv", index=False)
    public = shared(edgewise.fit(tmp_path, "glasso", robust=False), Naming())
    assert sorted({sample.condition for sample in public.samples}) == seen


@pytest.mark.parametrize("model", ["sparse", "compare"])
def test_nor_of_populations_and_conditions_that_are_called_after_donors(model):
    blasts = f"blasts_{DONORS[0]}"
    cells = chain_frame(cells=2400).assign(
        patient=np.repeat(DONORS, 600),
        condition=["ctrl", f"{DONORS[1]} serum"] * 1200,
        population=["T cells", "T cells", blasts, blasts] * 600,
    )
    network = edgewise.fit(cells, model)
    public = shared(network, Naming())
    assert sorted(public.own_networks) == ["Population 2", "T cells"]
    assert_no_secret(repr([public.prepared, public.estimate, public.populations]), "the result")
    own = shared(network.within(blasts), Naming()).edges()
    assert own["score"].tolist() == network.within(blasts).edges()["score"].tolist()
    on_screen = Display(population=blasts, view=f"population={blasts}")
    report = readable(FORMATS["html"].write(network, on_screen))
    assert_no_secret(report, "the report")
    assert json.loads(report)["view"] == "population=Population+2"
    assert blasts not in FORMATS["svg"].write(network, on_screen).decode()


@pytest.mark.parametrize(("gate", "said"), [(f"{SECRET} blasts", False), ("Lymphocytes", True)])
def test_nor_of_a_gate_that_is_called_after_its_tube(tmp_path, gate, said):
    (tmp_path / f"{SECRET}.fcs").write_bytes(
        fcs_bytes(test_workspaces.TRUE, test_workspaces.CHANNELS)
    )
    tree = test_workspaces.sample(f"{SECRET}.fcs").replace("Lymphocytes", gate)
    start = f'<Workspace version="20.0" flowJoVersion="10.8" {test_workspaces.NAMESPACES}>'
    (tmp_path / "gates.wsp").write_text(f"{start}<SampleList>{tree}</SampleList></Workspace>")
    network = edgewise.fit(tmp_path, "glasso", gate=gate, robust=False)
    assert (gate in FORMATS["txt"].write(network, Display()).decode()) == said


def test_nor_of_a_result_that_release_0_1_0_stored():
    """It is a comparison of `planted_files`."""
    network = edgewise.load(Path(__file__).with_name("stored") / "0.1.0-secrets.npz")
    for notes in (network.prepared.notes, network.prepared.recipe, network.estimate.notes):
        assert SECRET in repr(notes)
    assert_exports_keep_it(network, but=["json"])


@pytest.fixture(scope="module")
def fits(laptop):
    study = laptop.upload(*((f"{SECRET}/{name}", own) for name, own in planted_files().items()))
    assert SECRET in study["name"]
    options = [{}, {"model": "compare"} | COMPARISON, {"model": "causal"}]
    return [laptop.fit(study["id"], **OPTIONS, **own) for own in options]


def link_to(laptop, fits, **asked):
    body = {"companions": [fit["id"] for fit in fits[1:]], **asked}
    url = laptop.ask("POST", f"/api/fits/{fits[0]['id']}/links", json=body)["url"]
    return Client(laptop.url, headers={"X-Edgewise-Link": url.partition("#")[2]})


def test_nothing_that_a_link_holder_can_fetch_holds_it(laptop, fits):
    reader = link_to(laptop, fits)
    laptop.ask("POST", f"/api/fits/{fits[0]['id']}/analyses/sensitivity", json={})
    laptop.ended(f"/api/fits/{fits[0]['id']}/analyses/sensitivity")
    words = {"source": "pErk", "target": "pAkt", "name": "pErk", "gene": "pErk"}
    answers = [reader.get("/api/shared"), reader.get(f"/api/studies/{fits[0]['study_id']}")]
    for path in (f"/api/fits/{fit['id']}" for fit in fits):
        routes = ["", "/edges", "/names", "/links", *(f"/analyses/{name}" for name in analyses())]
        answers += [reader.get(path + route) for route in routes]
        for name, view in views().items():
            asked = {key: words[key] for key in view.question.model_fields.keys() & words}
            answers.append(reader.get(f"{path}/views/{name}", params=asked))
        answers += [reader.post(f"{path}/exports/{n}", json={"show_names": True}) for n in FORMATS]
    assert sum(answer.is_success for answer in answers) > 60
    for answer in answers:
        assert answer.status_code < 500, answer.url
        assert_no_secret(f"{answer.headers} {readable(answer.content)}", answer.url)


def test_nor_does_the_progress_of_a_fit():
    job = JobRow(status="running", stage=f"Reading {SECRET}.csv")
    assert SECRET in job_fields(job)["stage"]
    assert_no_secret(repr(job_fields(job, LinkRow())), "the stage")


def test_names_are_previewed_shown_on_request_and_changed_at_once(laptop, fits):
    path, study = f"/api/fits/{fits[1]['id']}", f"/api/studies/{fits[1]['study_id']}"
    neutral, named = link_to(laptop, fits), link_to(laptop, fits, show_names=True)

    def seen(client):
        change = client.get(f"{path}/views/change", params={"source": "pErk", "target": "pAkt"})
        return change.text + client.get(path).text

    preview = laptop.ask("GET", f"{path}/names")
    labels = {row["name"]: row["neutral"] for row in preview["names"]}
    assert (labels[DONORS[0]], labels["LPS"]) == ("Donor 1", "LPS")
    assert "Donor 1" in seen(neutral)
    assert DONORS[0] in seen(named)
    assert "damaged" not in named.get(f"{path}/edges").text
    laptop.ask("PUT", f"{study}/names", json={"kind": "donor", "name": DONORS[0], "chosen": "Twin"})
    edits = {f"{donor}_LPS.fcs": {"condition": "Toxin"} for donor in DONORS}
    for own in ("ctrl", "LPS"):
        edits.setdefault(f"{DONORS[1]}_{own}.fcs", {})["donor"] = "Sibling"
    laptop.ask("PATCH", study, json={"name": "Endotoxin", "recipe": {"sheet": edits}})
    assert all(name in seen(neutral) for name in ("Twin", "Donor 2", "Toxin", "Endotoxin"))
    assert all("Sibling" in seen(client) for client in (named, laptop))


@pytest.mark.parametrize(("cells", "drawn"), [(12, False), (60, True)])
def test_very_few_cells_are_not_drawn(cells, drawn):
    network = edgewise.fit(chain_frame(cells=cells), "glasso")
    edge = edgewise.view(network, "edge", source="a", target="b")
    figures = [edge.raw, edge.residual, edgewise.view(network, "histograms").markers]
    figures.append(edgewise.view(network, "marker", name="a").distribution)
    assert [bool(figure.data) for figure in figures] == [drawn] * 4
    shapes = next(c for c in edgewise.view(network, "trust").checks if c.key == "shapes")
    assert bool(shapes.gallery) == drawn


@pytest.mark.parametrize("through", [0, 1, 2])
def test_readers_get_a_references_paths_and_none_of_its_other_names(through):
    links = ["MAPK1 X1", "X1 AKT1", "AKT1 RPS6", "RPS6 X2", "X2 X3", "X3 STAT3", f"X1 {SECRET}"]
    rows = [["source", "target", "sources"], *([*link.split(), "SIGNOR"] for link in links)]
    whole = match_reference(reference_from(rows, SECRET).chosen(through=through), MARKERS)
    public = match_reference(whole.in_use("known"), MARKERS)
    assert_no_secret(repr(public), "the reference")
    assert len(whole.arcs) == through + 1
    assert public.arcs.tolist() == whole.arcs.tolist()
    assert [public.path(*arc) for arc in whole.arcs] == [whole.path(*arc) for arc in whole.arcs]
