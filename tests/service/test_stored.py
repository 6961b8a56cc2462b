"""What each release stored opens whole, and says what it said then."""

import io
import json
import zipfile

import pandas as pd
import pytest

from edgewise.exports.formats import FORMATS
from edgewise.service.backup import restore
from tests.servers import Client, running_server
from tests.service.stored_study import EXPECTED, STORED, VIEWS
from tests.service.test_backup import use

RELEASES = ["0.1.0"]
# A fit goes by its model's present title.
RETITLED = {
    "Bayesian network": "Hill-climbing Bayesian network",
    "Compare two conditions": "Compare conditions",
    "Hub lasso": "Hub graphical lasso",
    "Neighbourhood regressions": "Neighbourhood selection",
    "Scale-free lasso": "Scale-free graphical lasso",
}


def assert_holds(found, expected, place=()):
    """A later version may add fields, but not change or drop one."""
    if isinstance(expected, dict):
        if expected.get("transform", "auto") != "auto" and expected["robust"] is None:
            # In format 1 a named transform meant the plain covariance.
            expected = expected | {"robust": False}
        if "status" in expected and expected.get("title") in RETITLED:
            expected = expected | {"title": RETITLED[expected["title"]]}
        for key in expected:
            assert key in found, (*place, key)
            assert_holds(found[key], expected[key], (*place, key))
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair, place)
    else:
        assert found == pytest.approx(expected, abs=1e-5), place


def assert_same_edges(found, expected):
    """Pairs that tie may come in another order."""
    found, expected = (
        pd.DataFrame(table).set_index(["source", "target"]) for table in (found, expected)
    )
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-4)
    if "change" in expected:
        # Release 0.1.0 gave a kind of change to pairs that had not changed.
        found["change"] = found["change"].fillna("")
        expected["change"] = expected["change"].where(expected["selected"], "")
    if "in_reference" in expected:
        # Release 0.1.0 missed a link without an arrow if the reference gave it the other way round.
        known = set(expected.index[expected.pop("in_reference")])
        marked = set(found.index[found["in_reference"]])
        assert known <= marked <= known | {pair[::-1] for pair in known}
    pd.testing.assert_frame_equal(
        found[expected.columns].sort_index(), expected.sort_index(), atol=1e-4, check_dtype=False
    )


@pytest.fixture(scope="module", params=RELEASES)
def stored(request, tmp_path_factory, postgres):
    """It was saved from SQLite, so this also moves a laptop's data to PostgreSQL."""
    archive, folder = STORED / f"{request.param}.zip", tmp_path_factory.mktemp("stored")
    settings = postgres.new_database()
    with pytest.MonkeyPatch.context() as monkeypatch:
        use(monkeypatch, settings)
        restore(archive, folder / "data")
    with zipfile.ZipFile(archive) as packed, running_server(folder, **settings) as server:
        yield server, json.loads(packed.read(EXPECTED)).values()


def linked_fits(server, studies):
    """A link holder's client, each fit's address, and what was recorded of the fit."""
    for study in studies:
        link = Client(server.url, headers={"X-Edgewise-Link": study["token"]})
        shared = link.ask("GET", "/api/shared")
        assert shared["view"] == "a=1"
        assert {fit["id"] for fit in (shared["fit"], *shared["companions"])} == set(study["fits"])
        for fit, recorded in study["fits"].items():
            yield link, f"/api/fits/{fit}", recorded


def test_studies_their_fits_and_analyses(stored):
    server, studies = stored
    for study in studies:
        for path, answer in study["answers"].items():
            assert_holds(server.ask("GET", path), answer, [path])


def test_edge_tables(stored):
    for link, path, recorded in linked_fits(*stored):
        table, expected = link.ask("GET", f"{path}/edges"), dict(recorded["edges"])
        # Notes that may name a file are for the owner alone.
        table["notes"] = stored[0].ask("GET", f"{path}/edges")["notes"]
        assert_same_edges(table["edges"], expected.pop("edges"))
        assert_holds(table, expected, [expected["model"]])


def test_views(stored):
    for link, path, recorded in linked_fits(*stored):
        for name, expected in recorded["views"].items():
            answer = link.ask("GET", f"{path}/views/{name}", params=VIEWS[name][0])
            assert_holds(answer, expected, [recorded["edges"]["model"], name])


def test_exports(stored):
    for link, path, recorded in linked_fits(*stored):
        table = link.post(f"{path}/exports/csv", json={"threshold": 0.3}).text
        assert_same_edges(*(pd.read_csv(io.StringIO(text)) for text in (table, recorded["csv"])))
        for name in FORMATS.keys() - {"csv", "json", "nc", "html"}:
            assert link.post(f"{path}/exports/{name}").is_success, name


def test_reports_and_draws(stored):
    server, studies = stored
    for study in studies:
        first, *others = study["fits"]
        report = server.post(f"/api/fits/{first}/exports/html", json={"companions": others})
        assert report.is_success, report.text
        if study["fits"][first]["edges"]["convergence"]["chains"]:
            assert server.post(f"/api/fits/{first}/exports/nc").content.startswith(b"\x89HDF")


def test_a_saved_recipe_finds_the_same_links_again(stored):
    server, studies = stored
    for study in studies:
        fit, recorded = next(iter(study["fits"].items()))
        study_id = server.ask("GET", f"/api/fits/{fit}")["study_id"]
        again = server.ask(
            "GET", f"/api/fits/{server.fit(study_id, **recorded['recipe'])['id']}/edges"
        )
        found, expected = (
            {(edge["source"], edge["target"]) for edge in table["edges"] if edge["selected"]}
            for table in (again, recorded["edges"])
        )
        assert found == expected
