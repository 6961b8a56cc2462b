import gzip
import io
import weakref
import zipfile

import numpy as np
import pytest

from edgewise.core.limits import Limits
from edgewise.service.api.intake import name_after
from edgewise.service.jobs import opened
from edgewise.service.store.folder import DataFolder, StoredFile, StoredNetwork, StoredStudy
from tests.service.tables import chain_file, new_fit

BROKEN = ("broken.fcs", b"FCS3.0    this is no header")
REFERENCE = ("known.csv", b"from,to\nA,b\nb,gamma\n")


def add(laptop, study, *files, path="files", **params):
    sent = [("files", file) for file in files]
    return laptop.post(f"/api/studies/{study['id']}/{path}", files=sent, params=params)


def test_one_bad_file_does_not_sink_the_others(laptop):
    study = laptop.upload(BROKEN, chain_file())
    assert [problem["file"] for problem in study["problems"]] == ["broken.fcs"]
    inspection = laptop.ask("POST", f"/api/studies/{study['id']}/inspection")
    assert [(file["file"], file["rows"]) for file in inspection["files"]] == [("chain.csv", 600)]


@pytest.mark.parametrize("file", [BROKEN, ("empty.csv", b""), ("words.csv", b"a,b\nx,y\nz,w\n")])
def test_a_useless_upload_is_refused_by_name_and_leaves_nothing(laptop, study, file):
    before = set((laptop.data_dir / "studies").iterdir())
    response = laptop.post("/api/studies", files={"files": file})
    assert response.status_code == 422
    assert file[0] in response.json()["detail"]
    assert set((laptop.data_dir / "studies").iterdir()) == before


@pytest.mark.parametrize("body", [{}, {"json": {"files": []}}, {"files": {"a": (None, b"text")}}])
def test_a_request_without_files_says_how_to_send_them(laptop, body):
    response = laptop.post("/api/studies", **body)
    assert response.status_code == 422
    assert 'field "files"' in response.json()["detail"]


def test_a_file_arrives_byte_for_byte_and_its_name_stays_out_of_paths(laptop):
    _, content = chain_file(cells=60_000)
    study = laptop.upload(('../../"Zellen" µ.csv', content))
    assert study["name"] != ".."
    assert study["files"][0]["name"] == '../../"Zellen" µ.csv'
    (stored,) = (laptop.data_dir / "studies" / study["id"] / "files").glob("*/*")
    assert stored.name == study["files"][0]["id"]
    assert stored.read_bytes() == content


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["blood.fcs"], "blood"),
        (["a.fcs", "b.fcs"], "a and 1 more"),
        (["run 3/day 1/a.fcs", "run 3/day 2/a.fcs"], "run 3"),
        (["/a.fcs", "x/b.fcs"], "a and 1 more"),
    ],
)
def test_a_study_is_named_after_its_files(names, expected):
    assert (
        name_after([StoredFile(id="", upload="", name=name, size=0) for name in names]) == expected
    )


def test_side_files_do_not_name_a_study(laptop):
    packed = ("levels.csv.gz", gzip.compress(chain_file()[1]))
    assert laptop.upload(REFERENCE, BROKEN, packed)["name"] == "levels"


def test_a_zip_is_opened(laptop):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr(*chain_file("one.csv", 1))
        packed.writestr(*chain_file("two.csv", 2))
    study = laptop.upload(("both.zip", archive.getvalue()))
    assert len(laptop.ask("POST", f"/api/studies/{study['id']}/inspection")["files"]) == 2


def test_adding_only_a_bad_file_changes_nothing(laptop, study):
    assert add(laptop, study, BROKEN).status_code == 422
    assert laptop.ask("GET", f"/api/studies/{study['id']}") == study


def test_files_can_be_removed_but_not_the_last(laptop, study):
    first, second = add(laptop, study, chain_file("more.csv", 1)).json()["files"]
    path = f"/api/studies/{study['id']}/files"
    assert laptop.ask("DELETE", f"{path}/{first['id']}")["files"] == [second]
    assert not list(laptop.data_dir.rglob(first["id"]))
    assert laptop.delete(f"{path}/{second['id']}").status_code == 422


def holders(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_no_copy_outlives_a_file_that_is_taken_out_or_refused(laptop, study):
    folder = laptop.data_dir / "studies" / study["id"]
    before = set(folder.glob("cache/*"))
    _, content = chain_file(seed=1)
    packed = gzip.compress(content.replace(b"a,b", b"a,taken out", 1))
    added = add(laptop, study, ("more.csv.gz", packed)).json()["files"][1]
    assert holders(folder, b"taken out")
    laptop.ask("DELETE", f"/api/studies/{study['id']}/files/{added['id']}")
    assert add(laptop, study, ("notes.txt.gz", gzip.compress(b"taken out"))).status_code == 422
    assert holders(folder, b"taken out") == []
    assert set(folder.glob("cache/*")) == before
    laptop.fit(study["id"], **new_fit())


def test_nothing_of_a_deleted_study_stays_on_disk_or_open(laptop):
    study = laptop.upload(chain_file("patient 4711.csv", 4711))["id"]
    laptop.fit(study, **new_fit())
    folder = DataFolder(laptop.data_dir)
    (file,), (result,) = folder.study(study).glob("files/*/*"), folder.results(study).iterdir()
    stored = StoredStudy(files=[(file, "a.csv", None)], cache=folder.cache(study), limits=Limits())
    network = StoredNetwork(result, None)
    held = [weakref.ref(opened.study(stored)), weakref.ref(opened.network(network))]
    opened.forget_removed()
    assert all(one() for one in held)
    laptop.ask("DELETE", f"/api/studies/{study}")
    opened.forget_removed()
    assert not any(one() for one in held)
    assert holders(laptop.data_dir, b"patient 4711") == []


def test_a_sample_sheet_gives_conditions_and_a_new_fit(laptop):
    study = laptop.upload(chain_file("one.csv", 1), chain_file("two.csv", 2))
    options = new_fit()
    before = laptop.fit(study["id"], **options)
    sheet = ("sheet.csv", b"file,condition\none.csv,rest\ntwo.csv,treated\n")
    assert add(laptop, study, sheet, kind="samples").json()["files"][2]["kind"] == "samples"
    assert laptop.fit(study["id"], **options)["id"] != before["id"]
    assert "treated" in laptop.post(f"/api/studies/{study['id']}/inspection").text


def test_populations_are_counted_and_no_cell_is_labelled(laptop):
    rows = np.random.default_rng(0).normal(size=(600, 3)) + np.repeat([[0], [8]], [400, 200], 0)
    text = "a,b,c\n" + "\n".join(",".join(map(str, row)) for row in rows[np.arange(600) * 7 % 600])
    study = laptop.upload(("mixed.csv", text.encode()))
    found = laptop.ask("POST", f"/api/studies/{study['id']}/populations")
    assert [row["cells"] for row in found["rows"]] == pytest.approx([400, 200], abs=2)
    assert "labels" not in found


def test_the_saved_recipe_serves_fits_and_histograms(laptop, study):
    path = f"/api/studies/{study['id']}"
    recipe = {"markers": ["a", "b", "c"], "transform": "none"}
    changed = laptop.ask("PATCH", path, json={"name": " Mine ", "recipe": recipe})
    assert changed["name"] == "Mine"
    fit = laptop.fit(study["id"])
    assert laptop.ask("GET", f"/api/fits/{fit['id']}/edges")["markers"] == ["a", "b", "c"]
    assert sum(laptop.ask("POST", f"{path}/histogram", json={"column": "a"})["counts"]) > 500
    assert laptop.post(f"{path}/histogram", json={"column": "zeta"}).status_code == 422
    listed = laptop.ask("GET", "/api/studies")[0]
    assert (listed["name"], listed["latest_fit_id"]) == ("Mine", fit["id"])


def test_a_reference_reaches_finished_fits(laptop, study):
    fit = laptop.fit(study["id"], **new_fit())
    path = f"/api/studies/{study['id']}/reference"

    def shown():
        return laptop.ask("GET", f"/api/fits/{fit['id']}/views/graph")["reference"]

    assert shown() is None
    assert add(laptop, study, REFERENCE, path="reference").is_success
    assert shown()["unmatched"] == ["gamma"]
    laptop.ask("PATCH", path, json={"aliases": {"gamma": "c"}})
    assert shown()["unmatched"] == []
    laptop.ask("PATCH", path, json={"genes": {"A": ["ALPHA"]}})
    add(laptop, study, ("other.csv", b"from,to\nalpha,x\nx,gamma\n"), path="reference")
    assert shown()["pairs"] == 0
    laptop.ask("PATCH", path, json={"through": 1})
    assert [step["target"] for step in shown()["paths"][0]["steps"]] == ["x", "gamma"]
    assert laptop.patch(path, json={"columns": ["from", "nowhere"]}).status_code == 422
    laptop.ask("DELETE", path)
    assert shown() is None


def test_a_reference_dropped_with_the_data_is_used(laptop, study):
    assert laptop.upload(chain_file(), REFERENCE)["reference"]
    assert add(laptop, study, REFERENCE).json()["reference"]


def test_deleting_a_study_takes_its_files_fits_and_links(laptop, study):
    fit = laptop.fit(study["id"], **new_fit())
    token = laptop.ask("POST", f"/api/fits/{fit['id']}/links")["url"].split("#")[1]
    laptop.ask("GET", f"/api/fits/{fit['id']}/edges")
    laptop.ask("DELETE", f"/api/studies/{study['id']}")
    assert not (laptop.data_dir / "studies" / study["id"]).exists()
    assert laptop.get(f"/api/fits/{fit['id']}/edges").status_code == 404
    assert laptop.get("/api/shared", headers={"X-Edgewise-Link": token}).status_code == 404


def test_an_example_opens_as_the_same_study_until_it_is_changed(laptop):
    assert laptop.ask("GET", "/api/examples")[0]["name"] == "sachs"
    study = laptop.ask("POST", "/api/examples/sachs")
    assert study["reference"]
    assert laptop.ask("POST", "/api/examples/sachs")["id"] == study["id"]
    fit = laptop.fit(study["id"], **study["suggested"])
    strongest = laptop.ask("GET", f"/api/fits/{fit['id']}/edges")["edges"][0]
    assert {strongest["source"].lower(), strongest["target"].lower()} == {"erk", "akt"}
    laptop.ask("PATCH", f"/api/studies/{study['id']}", json={"recipe": {"transform": "rank"}})
    assert laptop.ask("POST", "/api/examples/sachs")["id"] != study["id"]
