import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from edgewise.service.store.merging import ContestedError, merge
from edgewise.study.recipe import Recipe, saved_request
from tests.service.tables import chain_file, new_fit
from tests.service.test_studies import REFERENCE, add

SETUP = ("recipe", "suggested", "files")


def edit(laptop, study, **changes):
    """From a tab that last saw `study`."""
    before = {name: study[name] for name in SETUP}
    after = before | changes | {"recipe": before["recipe"] | changes.get("recipe", {})}
    return laptop.post(f"/api/studies/{study['id']}/edits", json={"before": before, "after": after})


def sheet(laptop, study):
    rows = laptop.ask("POST", f"/api/studies/{study['id']}/inspection")["sheet"]
    return {row["file"]: (row["condition"], row["kept"]) for row in rows}


def zipped(*files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for file in files:
            packed.writestr(*file)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("before", "after", "saved", "merged"),
    [
        ({}, {"a": 1}, {"b": 2}, {"a": 1, "b": 2}),
        ({"a": {"x": 1}}, {}, {"a": {"x": 1, "y": 2}}, {"a": {"y": 2}}),
        (["a", "b"], ["b", "c"], ["a", "d"], ["d", "c"]),
        (["a"], ["b"], [], ["b"]),
    ],
)
def test_edits_merge_and_can_be_sent_twice(before, after, saved, merged):
    assert merge(before, after, saved) == merged
    assert merge(before, after, merged) == merged


@pytest.mark.parametrize("values", [(1, 2, 3), (None, 2, 3), (1, None, 3), ([1], [2], [3])])
def test_one_thing_set_two_ways_is_contested(values):
    with pytest.raises(ContestedError):
        merge(*({"a": value} for value in values))


def test_simultaneous_edits_and_additions_all_arrive(laptop, study):
    def act(number):
        if number < 3:
            return add(laptop, study, chain_file(f"{number}.csv", number + 1, 50))
        return edit(laptop, study, recipe={"sheet": {f"{number}.csv": {"donor": "x"}}})

    with ThreadPoolExecutor(8) as pool:
        assert all(answer.is_success for answer in pool.map(act, range(8)))
    saved = laptop.ask("GET", f"/api/studies/{study['id']}")
    assert (len(saved["files"]), len(saved["recipe"]["sheet"])) == (4, 5)


def test_an_edit_never_overwrites_another_tabs(laptop, study):
    edit(laptop, study, recipe={"transform": "rank"}, suggested={"model": "glasso"})
    refused = edit(laptop, study, recipe={"transform": "none"})
    assert (refused.status_code, "transform" in refused.text) == (409, True)
    assert edit(laptop, study, suggested={"delta": 0.2}).status_code == 409
    saved = edit(laptop, study, recipe={"pool": True}).json()
    assert (saved["recipe"]["transform"], saved["suggested"]) == ("rank", {"model": "glasso"})


def test_a_new_copy_replaces_the_file_and_keeps_its_edits(laptop):
    files = [chain_file("run/ctrl.csv", 1, 50), ("run/stim.csv", b""), chain_file("run/x.csv", 2)]
    study = laptop.upload(*files)
    edit(laptop, study, recipe={"sheet": {"x.csv": {"condition": "mine"}}})
    added = add(laptop, study, chain_file("mended/stim.csv", 3, 60), chain_file("x.csv", 4, 70))
    assert [file["name"] for file in added.json()["files"]] == [name for name, _ in files]
    expected = {"ctrl.csv": ("ctrl", 50), "stim.csv": ("stim", 60), "x.csv": ("mine", 70)}
    assert sheet(laptop, study) == expected
    assert edit(laptop, added.json(), **added.json()["before"]).json()["files"] == study["files"]
    assert sheet(laptop, study)["x.csv"] == ("mine", 600)


def test_edits_follow_a_file_that_a_namesake_renames(laptop):
    study = laptop.upload(chain_file("day1/a.csv", 1, 50), chain_file("day1/b.csv", 2, 60))
    edit(laptop, study, recipe={"sheet": {"a.csv": {"condition": "mine"}}})
    add(laptop, study, chain_file("day2/b.csv", 3, 70))
    edit(laptop, study, recipe={"skip": ["b.csv"]})
    rows = sheet(laptop, study)
    assert rows["day1/a.csv"] == ("mine", 50)
    assert (rows["day1/b.csv"][1], rows["day2/b.csv"][1]) == (0, 70)
    assert "day1/b.csv and day2/b.csv" in add(laptop, study, chain_file("b.csv", 4)).text


def test_members_of_a_zip_are_removed_replaced_and_brought_back(laptop):
    members = [chain_file(f"{name}.csv", at, 50) for at, name in enumerate("abc")]
    study = laptop.upload(("all.zip", zipped(*members)))
    (archive,) = study["files"]
    assert archive["members"] == [f"all.zip/{name}.csv" for name in "abc"]
    removed = edit(laptop, study, files=[archive | {"without": ["all.zip/a.csv"]}]).json()
    add(laptop, study, chain_file("b.csv", 5, 80))
    assert {name: row[1] for name, row in sheet(laptop, study).items()} == {
        "b.csv": 80,
        "c.csv": 50,
    }
    edit(laptop, removed, files=[archive])
    assert len(sheet(laptop, study)) == 3
    assert len(add(laptop, study, ("all.zip", zipped(*members))).json()["files"]) == 1


def test_a_reference_goes_and_comes_back_with_its_file(laptop):
    study = laptop.upload(chain_file(), REFERENCE)
    removed = edit(laptop, study, files=study["files"][:1]).json()
    assert removed["reference"] is None
    assert edit(laptop, removed, files=study["files"]).json() == study


def test_a_dropped_recipe_is_loaded(laptop, study):
    saved = json.dumps({"model": "sparse", "delta": 0.2, "recipe": {"ignore": ["d"]}}).encode()
    for loaded in (
        add(laptop, study, ("mine.json", saved)).json(),
        laptop.upload(chain_file(), ("mine.json", saved)),
    ):
        assert loaded["suggested"] == {"model": "sparse", "delta": 0.2}
        assert (loaded["recipe"]["ignore"], len(loaded["files"])) == (["d"], 1)


def test_a_recipe_from_the_page_keeps_its_meaning_in_either_format():
    unset = ("cofactor", "log_offset", "robust", "split_stacked")
    unticked = ("keep_copies", "keep_controls", "average_replicates")
    old = {"transform": "log"} | dict.fromkeys(unset) | dict.fromkeys(unticked, False)
    recipe = Recipe(**saved_request({"recipe": old})["recipe"])
    assert (recipe.robust, recipe.clean, recipe.populations) == (False, False, "none")
    new = {"seed": 3, "recipe": Recipe(transform="log").model_dump()}
    assert saved_request(new) == new


def test_swapped_names_leave_a_gate_on_its_channel(laptop, study):
    path, gate = f"/api/studies/{study['id']}", {"ranges": {"a": {"low": 1}}, "transform": "none"}
    swapped = gate | {"columns": {"a": {"name": "d"}, "d": {"name": "a"}}}
    plain, renamed = (
        laptop.ask("POST", f"{path}/histogram", json={"column": "a", "recipe": recipe})
        for recipe in (gate, swapped)
    )
    assert plain == renamed
    fit = laptop.fit(study["id"], model="glasso", recipe=swapped)
    assert "d was at least 1" in laptop.post(f"/api/fits/{fit['id']}/exports/txt", json={}).text


def test_the_exported_recipe_holds_the_delta_on_screen(laptop, fit):
    saved = laptop.ask("POST", f"/api/fits/{fit['id']}/exports/json", json={"delta": 0.2})
    assert saved["delta"] == 0.2


def test_an_analysis_is_scored_again_when_the_reference_changes(laptop, study):
    path = f"/api/fits/{laptop.fit(study['id'], **new_fit())['id']}/analyses/replicates"
    laptop.ask("POST", path, json={"sizes": [100], "subsets": 2})
    (before,) = laptop.ended(path)["answer"]["rows"]
    add(laptop, study, ("known.csv", b"from,to\na,b\nb,c\nc,d\n"), path="reference")
    (after,) = laptop.ended(path)["answer"]["rows"]
    assert (before["against_reference"], after["against_reference"]) == (None, 1)
    assert after["against_full"] == before["against_full"]
