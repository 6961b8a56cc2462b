import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import TABLET, assert_accessible, download
from tests.reading.fcs_writer import fcs_bytes
from tests.reading.test_gates import RANGE_GATE
from tests.servers import wait_until
from tests.study.test_arranging import either_way_round

CHANNELS = ["FSC-A", "FL1-A", "FL2-A", "FL3-A", "FL4-A"]
MARKERS = ["", "pERK", "pAKT", "CD4", "CD8"]
SPILLOVER = (["FL3-A", "FL4-A"], [[1, 0.2], [0, 1]])
FILES = [f"donor{donor}_{condition}.fcs" for donor in (1, 2, 3) for condition in ("ref", "stim")]


def events(seed):
    values = np.exp(np.random.default_rng(seed).normal(5, 1.5, (400, 5))) - 30
    values[:, 3:] = values[:, 3:] @ SPILLOVER[1]
    return values.astype(np.float32)


@pytest.fixture
def setup(page, server):
    """The set-up page of three donors in two conditions."""
    files = [
        (name, fcs_bytes(events(seed), CHANNELS, markers=MARKERS, spillover=SPILLOVER))
        for seed, name in enumerate(FILES)
    ]
    page.goto(f"/studies/{server.upload(*files)['id']}")
    expect(summary(page)).to_contain_text("2,400 cells and 4 markers in 6 samples")
    return page


def summary(page):
    return page.locator(".launch .summary")


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def give(page, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_role("button", name=label, exact=True).set_input_files(file)


def start_fit(page, server, button="Find the network"):
    page.get_by_role("button", name=button).click()
    page.wait_for_url(re.compile("/fits/"))
    fit = server.ended(f"/api/fits/{re.search(r'/fits/([^?]+)', page.url)[1]}")
    assert fit["status"] == "done", fit["error"]
    return fit


def test_panel_edits_reach_the_fit_and_survive_a_reload(setup, server):
    assert_accessible(setup)
    expect(setup.get_by_label("Use of FSC-A")).to_have_value("adjust")
    setup.get_by_label("CD8 is a node").uncheck()
    enter(setup.get_by_label("Name of pERK"), "ERK <b>")
    enter(setup.get_by_label("Cofactor", exact=True), "500")
    histogram = setup.get_by_role("img", name="Histogram of ERK <b>").first
    expect(histogram).to_have_attribute("data-cofactor", "500")
    setup.get_by_label("Width of the linear part").press("Home")
    expect(histogram).to_have_attribute("data-cofactor", "0.1")
    setup.get_by_role("button", name="Undo").click()
    expect(setup.get_by_label("Compensate for spillover")).to_be_checked()
    setup.get_by_label("Compensate for spillover").uncheck()
    study = f"/api/studies/{setup.url.rpartition('/')[2]}"
    wait_until(lambda: server.ask("GET", study)["recipe"]["compensate"] is False)
    setup.reload()
    expect(summary(setup)).to_contain_text("3 markers")
    fit = start_fit(setup, server)
    assert server.ask("GET", f"/api/fits/{fit['id']}/edges")["markers"] == [
        "ERK <b>",
        "pAKT",
        "CD4",
    ]
    assert fit["recipe"]["columns"]["pERK"]["cofactor"] == 500
    assert fit["recipe"]["compensate"] is False
    setup.go_back()
    expect(setup.get_by_role("link", name=fit["title"])).to_be_visible()


def test_samples_are_edited_imported_and_filtered(setup):
    expect(setup.get_by_label("Condition of donor1_stim.fcs")).to_have_value("stim")
    setup.get_by_role("complementary").get_by_role("combobox").select_option(label="stim")
    expect(summary(setup)).to_contain_text("1,200 cells")
    enter(setup.get_by_label("Condition of donor1_ref.fcs"), "stim")
    expect(summary(setup)).to_contain_text("1,600 cells")
    setup.get_by_role("button", name="Remove the filter condition: stim").click()
    setup.get_by_label("Use donor3_ref.fcs").uncheck()
    expect(summary(setup)).to_contain_text("2,000 cells")
    rows = [f"{name},day {at // 2}" for at, name in enumerate(FILES)]
    give(setup, "Import a sample sheet", "sheet.csv", "\n".join(["file_name,batch", *rows]))
    setup.get_by_role("button", name="day 1").click()
    expect(summary(setup)).to_contain_text("800 cells")
    give(setup, "Import a panel", "panel.csv", "channel,marker\nFL1-A,A\nFL2-A,B\n")
    expect(setup.get_by_label("A is a node", exact=True)).to_be_checked()
    setup.get_by_role("button", name="Remove panel.csv").click()
    expect(setup.get_by_label("pERK is a node")).to_be_checked()


def test_gates_keep_exactly_the_cells_inside(setup):
    perk = np.concatenate([events(seed)[:, 1] for seed in range(6)])
    setup.get_by_text("Gate on a histogram").click()
    histogram = setup.locator(".histogram.gating")
    width = histogram.bounding_box()["width"]
    histogram.drag_to(
        histogram,
        source_position={"x": width / 2, "y": 80},
        target_position={"x": width - 2, "y": 80},
    )
    low = setup.get_by_label("From", exact=True)
    expect(low).not_to_have_value("")
    expect(setup.get_by_label("To", exact=True)).to_have_value("")
    expect(summary(setup)).to_contain_text(f"{(perk >= float(low.input_value())).sum():,} cells")
    setup.get_by_role("button", name="Remove this gate").click()
    give(
        setup, "Import FlowJo or Gating-ML gates", "gates.xml", RANGE_GATE.replace('"20"', '"200"')
    )
    setup.get_by_label("Gated population").select_option("Bright")
    expect(summary(setup)).to_contain_text(f"{((perk >= 10) & (perk < 200)).sum():,} cells")


def test_an_error_stops_the_fit_until_its_remedy_is_clicked(setup):
    setup.get_by_text("Gate on a histogram").click()
    enter(setup.get_by_label("From", exact=True), "1e12")
    find = setup.get_by_role("button", name="Find the network")
    expect(find).to_be_disabled()
    setup.get_by_role("button", name="Remove the filters").click()
    expect(summary(setup)).to_contain_text("2,400 cells")
    expect(find).to_be_enabled()


def test_a_recipe_carries_the_model_and_its_options(setup, server):
    setup.get_by_label("Transform").select_option("rank")
    setup.get_by_text("Choose another model").click()
    expect(setup.get_by_role("radio", name="What is directly linked?")).to_be_checked()
    setup.get_by_text("Other methods").click()
    glasso = next(one for one in server.ask("GET", "/api/models") if one["name"] == "glasso")
    setup.get_by_text(glasso["sentence"]).click()
    setup.get_by_text("Advanced").click()
    setup.get_by_label(glasso["options"]["properties"]["penalty"]["title"]).fill("0.25")
    saved = download(setup, setup.get_by_role("button", name="Save recipe"))
    assert json.loads(saved.read_text())["penalty"] == 0.25
    setup.get_by_role("button", name="Reset").click()
    expect(setup.get_by_label("Transform")).to_have_value("auto")
    give(setup, "Load recipe", "other.json", '{"colour": "red"}')
    expect(setup.get_by_role("alert")).to_contain_text("other.json is not a recipe")
    setup.get_by_label("Load recipe").set_input_files(saved)
    expect(setup.get_by_role("heading", name=f"Model: {glasso['title']}")).to_be_visible()
    fit = start_fit(setup, server)
    assert (fit["model"], fit["options"]["penalty"], fit["recipe"]["transform"]) == (
        "glasso",
        0.25,
        "rank",
    )


def test_conditions_are_compared_on_a_tablet(setup, server):
    setup.set_viewport_size(TABLET)
    assert setup.evaluate("document.documentElement.scrollWidth <= innerWidth")
    setup.get_by_role("button", name="Compare conditions").click()
    assert_accessible(setup)
    fit = start_fit(setup, server, "Find what changed")
    assert (fit["model"], fit["options"]["between"]) == ("compare", ["ref", "stim"])


def test_an_expression_matrix_has_its_own_settings(page, server):
    values = np.random.default_rng(0).normal(8, np.linspace(2, 0.1, 300)[:, None], (300, 24))
    matrix = pd.DataFrame(
        values, [f"b{n:04}" for n in range(300)], [f"array{n}" for n in range(24)]
    )
    study = server.upload(("matrix.csv", matrix.round(3).to_csv(index_label="gene").encode()))
    page.goto(f"/studies/{study['id']}")
    expect(page.get_by_label("A row is a gene")).to_be_checked()
    assert_accessible(page)
    enter(page.get_by_label("Keep the genes that vary most"), "50")
    expect(summary(page)).to_contain_text("50 genes")
    give(page, "Gene names", "names.csv", "gene_id,gene_name\nb0000,thrL\nb0001,thrA\n")
    expect(page.get_by_text("Genes kept: thrL, thrA")).to_be_visible()
    give(page, "Regulators", "regulators.txt", "thrL\nabsent\n")
    expect(page.get_by_text("1 in the matrix")).to_be_visible()
    give(page, "Known network", "known.csv", "from,to\nthrL,thrA\nthrL,b0002\n")
    page.get_by_label("Keep only the genes in the known network").check()
    expect(summary(page)).to_contain_text(re.compile("^3 genes"))


def test_a_question_shows_both_readings_and_keeps_the_answer(page, server):
    study = server.upload(("table.csv", either_way_round().to_csv().encode()))
    page.goto(f"/studies/{study['id']}")
    expect(page.get_by_role("button", name="Find the network")).to_be_disabled()
    expect(page.locator(".question table")).to_have_count(2)
    assert_accessible(page)
    with page.expect_response(lambda response: response.url.endswith("/edits")):
        page.get_by_role("button", name="Its rows").click()
    page.reload()
    expect(summary(page)).to_contain_text("8 genes in 6 samples")


def test_a_side_file_that_is_called_a_network_becomes_the_reference(page, server):
    cells = pd.DataFrame(events(0), columns=["a", "b", "c", "d", "e"]).to_csv(index=False)
    study = server.upload(("cells.csv", cells.encode()), ("more.csv", b"x,y\na,q\nb,r\nc,e"))
    page.goto(f"/studies/{study['id']}")
    page.get_by_role("button", name="A known network, a link").click()
    expect(page.get_by_text("Known network: more.csv")).to_be_visible()
