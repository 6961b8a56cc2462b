"""Reloads, links, the offline file and exports all give back what was on screen."""

import gzip
import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import (
    GRAPH,
    button,
    create_link,
    drag_marker,
    drawn_pairs,
    open_fit,
    open_view,
    pairs_of,
)

CONTROLS = """all => all.map(
  one => ["checkbox", "radio"].includes(one.type) ? one.checked : one.value
)"""


def change_everything(page):
    open_view(page, "Present or absent")
    page.get_by_role("radio", name="99%").check()
    open_view(page, "Network")
    page.get_by_role("slider", name="Strength").fill("5")
    page.get_by_role("slider", name="How sure").fill("0.8")
    page.get_by_role("checkbox", name="Reference").uncheck()
    drag_marker(page, "erk", -30, -30)
    page.get_by_role("radio", name="Force").check()
    drag_marker(page, "raf", 25, 25)
    page.get_by_role("radio", name="All pairs").check()
    page.get_by_role("searchbox").fill("pk")
    button(page, "Strength").click()
    button(page, "pkc – p38").click()
    open_view(page, "Side by side")
    page.get_by_role("checkbox", name="Graphical lasso").check()
    expect(page).to_have_url(re.compile("with="))


def on_screen(page):
    """What the tabs show. It starts and ends on the side-by-side tab, in the force layout."""
    expect(page.get_by_role("heading", name="Where they disagree")).to_be_visible()
    expect(page.get_by_role("region", name="Pair")).to_contain_text("The cells behind it")
    page.mouse.move(0, 0)
    seen = [page.get_by_role("region", name="Disagreements").inner_text()]
    for tab, layout in (("Present or absent", ""), ("Network", "Circle"), ("Network", "Force")):
        open_view(page, tab)
        seen.append(page.locator(".workspace :is(input, select)").evaluate_all(CONTROLS))
        if layout:
            page.get_by_role("radio", name=layout).check()
            seen.append(page.locator(".edge-table").inner_text())
        seen.append(page.locator(".stage .graph > svg").inner_html())
    open_view(page, "Side by side")
    expect(page).to_have_url(re.compile("layout=force.*tab=fits"))
    return seen


def test_a_reload_a_link_and_the_offline_file_restore_the_whole_view(
    page, new_page, sachs_fit, sachs_glasso
):
    open_fit(page, sachs_fit)
    change_everything(page)
    view = on_screen(page)
    page.reload()
    assert on_screen(page) == view

    reader = new_page()
    reader.goto(create_link(page))
    assert on_screen(reader) == view
    button(reader, "Reset").click()
    expect(reader).not_to_have_url(re.compile("threshold"))
    reader.reload()
    expect(reader.get_by_role("slider", name="How sure")).to_have_value("0.5")

    button(page, "Share").click()
    expect(page.get_by_role("dialog")).to_contain_text("a link cannot reach a colleague")
    expect(page.get_by_role("dialog")).to_contain_text("go too: Graphical lasso")
    report = download(page, button(page, "Save the offline file"))
    offline = new_page(base_url="file:", offline=True)
    offline.goto(report.as_uri())
    assert on_screen(offline) == view
    expect(offline.locator(".js-plotly-plot").first).to_be_visible()
    assert download(offline, offline.locator(".chart button").nth(1)).suffix == ".png"
    button(offline, "Export").click()
    expect(offline.get_by_role("textbox", name="Methods text")).to_have_value(re.compile("853"))
    assert_accessible(offline)


def test_a_link_draws_from_little_script_and_dies_when_revoked(page, new_page, server, sachs_fit):
    open_fit(page, sachs_fit)
    button(page, "Share").click()
    page.get_by_label("Expiry").select_option("For 7 days")
    button(page, "Create a link").click()
    newest = page.get_by_role("listitem").filter(has_text="expires")
    url = newest.get_by_role("textbox").input_value()
    assert_accessible(page)

    reader, requests = new_page(), []
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto(url, wait_until="networkidle")
    expect(reader.locator(GRAPH)).to_be_visible()
    scripts = [server.get(asked).content for asked in requests if asked.endswith(".js")]
    assert 0 < sum(len(gzip.compress(script, 3)) for script in scripts) < 300_000
    assert not any(url.split("#")[1] in asked.split("#")[0] for asked in requests)

    button(newest, "Revoke").click()
    expect(newest).to_have_count(0)
    reader.reload()
    expect(reader.get_by_text("expired or was withdrawn")).to_be_visible()
    reader.goto("/shared")
    expect(reader.get_by_text("Its end is missing")).to_be_visible()


def looks(svg):
    painted = ("d", "fill", "opacity", "stroke-opacity", "font-weight")
    return [[part.get(name) for name in painted] for part in svg.iter()]


def test_exports_match_the_screen(new_page, server, sachs_fit):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    open_fit(page, sachs_fit, "delta=0.3&threshold=0.9&circle=0.100_0.200_raf")
    pairs = drawn_pairs(page)
    plain = download(page, button(page, "Save Network as SVG"))
    button(page, "erk – akt").click()
    selected = download(page, button(page, "Save Network as SVG"))
    assert looks(ElementTree.parse(selected)) == looks(ElementTree.parse(plain))
    open_view(page, "Reference")
    curve = ElementTree.parse(download(page, button(page, "Save Precision and recall as SVG")))
    assert "Chance" in "".join(curve.getroot().itertext())
    button(page, "Export").click()

    def save(name):
        return download(page, button(page, name))

    figure = ElementTree.parse(save("Figure: SVG"))
    titles = figure.iterfind(".//{*}title")
    assert {frozenset(title.text.split(" – ")) for title in titles} == pairs
    raf, *ring = [float(disc.get("cx")) for disc in figure.iterfind(".//{*}circle")]
    assert (raf - min(ring)) / (max(ring) - min(ring)) == pytest.approx(0.55, abs=0.03)
    assert "larger than 0.3" in " ".join(figure.getroot().itertext())
    assert save("Figure: PDF").read_bytes().startswith(b"%PDF")

    with Image.open(save("Figure: PNG")) as png:
        assert (png.width, round(png.info["dpi"][0])) == (int(89 / 25.4 * 600), 600)
        assert png.convert("L").getextrema()[0] < 60

    for table in (pd.read_csv(save("Edge table: CSV")), pd.read_excel(save("Edge table: Excel"))):
        assert pairs_of(table[table["selected"]].to_dict("records")) == pairs
    aspects = json.loads(save("For Cytoscape: CX2").read_text())
    assert len(next(aspect["edges"] for aspect in aspects if "edges" in aspect)) == len(pairs)
    with xr.open_dataset(save("Posterior draws: NetCDF"), group="posterior") as draws:
        assert draws.sizes["pair"] == 55

    repeated = server.fit(sachs_fit["study_id"], **json.loads(save("Recipe: JSON").read_text()))
    assert repeated["recipe"]["where"] == sachs_fit["recipe"]["where"]

    button(page, "Copy").click()
    methods = page.evaluate("navigator.clipboard.readText()")
    assert f"shows {len(pairs)} edges" in methods and "above 0.9" in methods
    assert methods == save("Methods text: Text file").read_text()
