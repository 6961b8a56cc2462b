"""Sliders, selection, layouts and the page's own tabs, against the server's numbers."""

import re
from xml.etree import ElementTree

import networkx as nx
import pytest
from playwright.sync_api import expect
from sklearn.metrics import average_precision_score

from edgewise.examples.sachs import EXAMPLE
from tests.browser.driving import TABLET, assert_accessible, download
from tests.browser.result_page import (
    GRAPH,
    button,
    click_edge,
    drag_marker,
    drawn_pairs,
    edge_rows,
    marker,
    open_fit,
    open_view,
    pairs_of,
)
from tests.servers import wait_until

CONSENSUS = set(map(frozenset, EXAMPLE.reference.pairs))


def exported_pairs(page):
    """The edges of the GraphML file that the server writes for what is on screen."""
    button(page, "Export").click()
    graph = nx.read_graphml(download(page, button(page, "For Cytoscape: GraphML")))
    button(page, "Close").click()
    return set(map(frozenset, graph.edges))


def test_sliders_show_the_servers_edges_and_how_many_may_be_false(page, server, sachs_fit):
    open_fit(page, sachs_fit)
    expect(page.locator("[data-underlay]")).to_have_attribute("data-underlay", "20")
    assert_accessible(page)
    for stop, threshold in ((10, 0.5), (0, 0.05), (25, 0.8)):
        page.get_by_role("slider", name="Strength").fill(str(stop))
        page.get_by_role("slider", name="How sure").fill(str(threshold))
        rows = edge_rows(server, sachs_fit, delta=stop / 100)
        rows = [row for row in rows if row["probability"] > threshold]
        assert drawn_pairs(page) == pairs_of(rows)
        false = sum(1 - row["probability"] for row in rows)
        amount = "under 0.1" if false < 0.05 else f"about {false:.1f}"
        expect(page.locator(".tally")).to_have_text(
            f"{len(rows)} edges shown, {amount} expected to be false"
        )
    button(page, "Reset").click()
    expect(page).to_have_url(re.compile(r"/fits/\w+$"))


def test_a_false_discovery_rate_sets_the_threshold(page, server, sachs_fit):
    open_fit(page, sachs_fit)
    page.get_by_label("False-discovery rate").select_option("1%")
    rows = edge_rows(server, sachs_fit)
    false = [sum(1 - row["probability"] for row in rows[:kept]) / kept for kept in range(1, 20)]
    kept = sum(share <= 0.01 for share in false)
    assert 0 < kept < sum(row["selected"] for row in rows)
    assert drawn_pairs(page) == pairs_of(rows[:kept]) == exported_pairs(page)


def test_the_glasso_slider_moves_along_the_path(page, server, sachs_glasso):
    open_fit(page, sachs_glasso)
    chosen = drawn_pairs(page)
    assert chosen == pairs_of(row for row in edge_rows(server, sachs_glasso) if row["selected"])
    page.get_by_role("slider", name="How strict").fill("48")
    assert set() < drawn_pairs(page) < chosen
    assert drawn_pairs(page) == exported_pairs(page)


def test_rules_switch_without_a_refit(page, server, sachs_fit):
    fit = server.fit(sachs_fit["study_id"], model="neighbourhood")
    open_fit(page, fit)
    both = drawn_pairs(page)
    page.get_by_role("radio", name="OR", exact=True).check()
    either = pairs_of(row for row in edge_rows(server, fit, rule="or") if row["selected"])
    assert both < either == drawn_pairs(page)


def test_graph_table_and_panel_share_one_selection(page, sachs_fit):
    open_fit(page, sachs_fit)
    table = page.get_by_role("region", name="Edge table")
    click_edge(page, "raf", "mek")
    expect(table.get_by_role("button", pressed=True)).to_have_text("raf – mek")
    expect(page.get_by_role("region", name="Pair")).to_contain_text("raf and mek")

    button(table, "erk – akt").click()
    expect(page.locator(GRAPH).get_by_role("button", pressed=True)).to_have_text(["erk", "akt"])

    marker(page, "pkc").click()
    expect(page.get_by_role("region", name="Marker")).to_be_visible()
    expect(page.locator("[data-selection] path")).to_have_count(2)
    page.get_by_label("Second marker").select_option("plc")
    expect(page.get_by_role("region", name="Pair")).to_contain_text("pkc and plc")
    marker(page, "raf").click(modifiers=["Shift"])
    expect(page.get_by_role("region", name="Pair")).to_contain_text("pkc and raf")
    button(page, "Close the panel").click()
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)


def test_the_table_sorts_searches_and_scrolls_to_its_last_pair(page, server, sachs_fit):
    open_fit(page, sachs_fit)
    table = page.get_by_role("region", name="Edge table")
    names = table.get_by_role("rowheader")
    rows = edge_rows(server, sachs_fit)
    expect(table.get_by_role("row").nth(1)).to_contain_text(
        f"{rows[0]['lower']:.2f} to {rows[0]['upper']:.2f}"
    )
    button(table, "Pair").click()
    expect(names.first).to_have_text("akt – pka")
    page.get_by_role("radio", name="All pairs").check()
    button(table, "Pair").click()
    table.locator(".scroll").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(table.locator('[aria-rowindex="56"]')).to_contain_text("akt – jnk")
    page.get_by_role("searchbox").fill("PKA erk")
    expect(names).to_have_text(["erk – pka"])
    page.get_by_role("searchbox").fill("nothing")
    expect(table).to_contain_text("Nothing matches")


def test_average_precision_is_scikit_learns_for_each_overlaid_fit(
    page, server, sachs_fit, sachs_glasso
):
    open_fit(page, sachs_fit, "tab=reference")
    page.get_by_role("checkbox", name="Graphical lasso").check()
    expect(page.locator("[data-current]")).to_have_count(2)
    for fit in (sachs_fit, sachs_glasso):
        rows = edge_rows(server, fit)
        true = [pairs_of([row]) <= CONSENSUS for row in rows]
        precision = average_precision_score(true, [row["score"] for row in rows])
        found = len(pairs_of(row for row in rows if row["selected"]) & CONSENSUS)
        expect(page.get_by_role("row", name=fit["title"]).get_by_role("cell")).to_have_text(
            [f"{precision:.2f}", "0.36", f"{found} of 20"]
        )


def test_every_pair_is_present_absent_or_undecided(page, server, sachs_fit):
    open_fit(page, sachs_fit, "tab=verdicts")
    probabilities = [row["probability"] for row in edge_rows(server, sachs_fit)]
    for level in (75, 99):
        page.get_by_role("radio", name=f"{level}%").check()
        present = sum(probability >= level / 100 for probability in probabilities)
        absent = sum(probability <= 1 - level / 100 for probability in probabilities)
        expect(page.get_by_role("heading", level=3)).to_have_text(
            [f"{present} present", f"{55 - present - absent} undecided", f"{absent} absent"]
        )
    assert_accessible(page)


def test_dragging_moves_a_marker_and_can_be_undone(page, sachs_fit):
    open_fit(page, sachs_fit)
    dot = marker(page, "raf").locator("rect")
    before = dot.bounding_box()
    across, down = (40 if before["x"] < 480 else -40), (30 if before["y"] < 580 else -30)
    drag_marker(page, "raf", across, down)
    after = dot.bounding_box()
    moved = (after["x"] - before["x"], after["y"] - before["y"])
    assert moved == pytest.approx((across, down), abs=1.5)
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)
    button(page, "Undo dragging").click()
    assert dot.bounding_box() == before


def test_the_keyboard_reaches_markers_and_tabs(page, sachs_fit):
    open_fit(page, sachs_fit)
    button(page, "Save Network as PNG").focus()
    for key in ("Tab", "Enter", "ArrowRight", "Shift+Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("region", name="Pair")).to_contain_text("raf and mek")
    page.keyboard.press("Shift+ArrowDown")
    expect(page).to_have_url(re.compile("circle=.*_mek"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("region", name="Pair")).to_have_count(0)
    page.get_by_role("tab", name="What is linked?").press("ArrowRight")
    expect(page.get_by_role("tabpanel", name="Present or absent")).to_be_visible()


def test_on_a_tablet_the_page_fits_and_fingers_drag_and_select(new_page, sachs_fit):
    page = new_page(viewport=TABLET, has_touch=True)
    open_fit(page, sachs_fit)
    dot = marker(page, "raf").locator("rect")
    start = dot.bounding_box()
    finger = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        at = {"x": start["x"] + 7 + 16 * step, "y": start["y"] + 7}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [at]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    wait_until(lambda: abs(dot.bounding_box()["x"] - start["x"] - 80) < 2, seconds=20)

    marker(page, "erk").locator("rect").tap()
    expect(page.get_by_role("region", name="Marker")).to_be_in_viewport()
    for tab in ("Network", "Present or absent", "Reference", "Side by side"):
        open_view(page, tab)
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"]


@pytest.mark.parametrize("width", [390, 1280])
def test_long_names_are_whole_in_the_edge_table(new_page, server, chain_table, width):
    names = ["phospho-STAT5 (Y694)", "Cleaved caspase-3 (Asp175)", "pERK1/2", "CD45RA", "E"]
    study = server.upload(("long.csv", chain_table(names)))
    page = new_page(viewport={"width": width, "height": 800})
    open_fit(page, server.fit(study["id"], markers=names, transform="none"))
    labels = page.locator(".edge-table th button")
    expect(labels).to_have_count(6)
    cut = """all => all.filter(
      one => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1
    ).map(one => one.textContent)"""
    assert labels.evaluate_all(cut) == []
    # Scrolling draws only some rows, and counts on their being equally high.
    rows = page.locator(".edge-table tbody tr")
    assert rows.evaluate_all("all => all.every(r => r.offsetHeight === parseInt(r.style.height))")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_names_stay_text_in_the_page_the_address_and_the_figure(page, server, chain_table):
    names = ["a&pick=b #c", "<img src=x onerror=alert(1)>", "__proto__", "IFN-γ_1", "constructor"]
    study = server.upload(("<b>odd.csv", chain_table(names)))
    fit = server.fit(study["id"], markers=names, transform="none")
    names = server.ask("GET", f"/api/fits/{fit['id']}/edges")["markers"]
    open_fit(page, fit)
    figure = ElementTree.parse(download(page, button(page, "Save Network as SVG")))
    assert set(names) <= {text.text for text in figure.iterfind(".//{*}text")}
    marker(page, names[0]).press("Enter")
    marker(page, names[1]).press("Shift+Enter")
    expect(page).to_have_url(re.compile("pick=.*&pick="))
    page.reload()
    expect(page.locator(GRAPH).get_by_role("button", pressed=True)).to_have_text(names[:2])
    expect(page.locator("main img, main b")).to_have_count(0)
