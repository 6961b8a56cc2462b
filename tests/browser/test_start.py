import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible

DROP = """async (files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def chain_csv(seed=0):
    cells = np.random.default_rng(seed).normal(size=(600, 3)).cumsum(axis=1)
    return "raf,mek,erk\n" + "\n".join(",".join(map(str, row)) for row in cells.round(4))


def test_dropped_files_become_a_graph_and_a_bad_one_is_reported(page):
    page.goto("/")
    expect(page.get_by_role("button", name="Choose a folder")).to_be_visible()
    page.evaluate(DROP, [["cells.csv", chain_csv()], ["torn.fcs", "FCS3.1  "]])
    expect(page.get_by_role("region", name="Files")).to_contain_text("torn.fcs is damaged")
    page.get_by_role("button", name="Find the network").click()
    page.locator("[data-edge]").first.wait_for(state="attached")
    edges = page.locator("[data-edge]").evaluate_all("lines => lines.map(l => l.dataset.edge)")
    assert {frozenset(edge.split("|")) for edge in edges} == {
        frozenset({"raf", "mek"}),
        frozenset({"mek", "erk"}),
    }


def test_a_folder_dragged_from_the_desktop_is_read_with_its_subfolders(page, tmp_path):
    for seed, name in enumerate(["ref/A1.csv", "stim/A1.csv", ".hidden/A1.csv"]):
        path = tmp_path / "plate" / name
        path.parent.mkdir(parents=True)
        path.write_text(chain_csv(seed))
    page.goto("/")
    box = page.get_by_role("region", name="Your data").bounding_box()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "plate")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        place = {"x": box["x"] + 50, "y": box["y"] + 50}
        session.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})
    expect(page.get_by_role("heading", name="plate")).to_be_visible()
    files = page.get_by_role("region", name="Files").get_by_role("rowheader")
    expect(files).to_have_text(["ref/A1.csv", "stim/A1.csv"])


@pytest.mark.parametrize(
    ("folder", "cells", "markers"),
    [
        ("studies/bodenmiller_bcrxl", "172,791", 14),
        ("studies/wnv_mouse_cns", "169,004", 9),
        ("sachs/original", "11,672", 11),
    ],
)
def test_a_real_folder_becomes_a_graph_with_defaults(page, shared, folder, cells, markers):
    page.goto("/")
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name="Choose a folder").click()
    choosing.value.set_files(shared / folder)
    page.get_by_text(f"{cells} cells and {markers} markers").wait_for()
    page.get_by_role("button", name="Find the network").click()
    page.locator("[data-edge]").first.wait_for(state="attached")
    expect(page.locator("[data-marker]")).to_have_count(markers)


def test_an_unreadable_upload_says_why_and_the_next_one_works(page):
    page.goto("/")
    upload = page.get_by_label("Choose files")
    upload.set_input_files({"name": "<b>x.csv", "mimeType": "text/csv", "buffer": b"1.5,2\n3,4\n"})
    expect(page.get_by_role("alert")).to_contain_text("<b>x.csv has no header")
    upload.set_input_files(
        {"name": "x.csv", "mimeType": "text/csv", "buffer": chain_csv().encode()}
    )
    expect(page.get_by_role("button", name="Find the network")).to_be_enabled()


def test_an_upload_shows_progress_and_can_be_cancelled(page):
    page.goto("/")
    upload = page.get_by_label("Choose files")
    upload.wait_for(state="attached")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", slow)
    upload.set_input_files({"name": "x.csv", "mimeType": "text/csv", "buffer": b"1,2\n" * 10**6})
    expect(page.get_by_text(re.compile(r"Uploading, [1-9]\d?%"))).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Choose a folder")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_example_is_one_click_from_its_graph(page):
    page.goto("/")
    example = page.get_by_role("button", name="T-cell signalling").filter(has_text="Sachs")
    example.wait_for()
    assert_accessible(page)
    example.click()
    page.locator("[data-marker]").first.wait_for()
    expect(page.locator("[data-marker]")).to_have_count(11)
    page.get_by_role("button", name="Show the published analysis").click()
    expect(page.get_by_role("button", name="Use the default protections")).to_be_visible()
    expect(page.get_by_role("row", name="erk – akt")).to_contain_text("0.85")


def test_a_study_is_renamed_and_deleted(page, server):
    study = server.upload(("to rename.csv", chain_csv().encode()))
    page.goto("/")
    page.get_by_role("button", name="Rename to rename").click()
    page.get_by_role("textbox", name="Name").fill("<i>Tuesday</i>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="<i>Tuesday</i>")).to_be_visible()
    page.get_by_role("button", name="Delete <i>Tuesday</i>").click()
    page.get_by_role("button", name="Delete the study").click()
    expect(page.get_by_role("link", name="<i>Tuesday</i>")).to_have_count(0)
    assert server.get(f"/api/studies/{study['id']}").status_code == 404
    page.goto(f"/studies/{study['id']}")
    expect(page.get_by_text("This study cannot be opened")).to_be_visible()
