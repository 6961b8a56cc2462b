"""Comparisons and pathways: in the page, through a link and in the offline file."""

import re

from playwright.sync_api import expect

from benchmarks.changes import DOSES, SHARES, mixed_study
from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import (
    button,
    click_edge,
    create_link,
    drawn_pairs,
    edge_rows,
    open_fit,
    open_view,
    pairs_of,
)


def example_fit(server, name):
    study = server.ask("POST", f"/api/examples/{name}")
    return server.fit(study["id"], **study["suggested"])


def every_reader(page, new_page):
    """The page as it stands, then the same view through a link and offline."""
    linked = new_page()
    linked.goto(create_link(page))
    button(page, "Share").click()
    report = download(page, button(page, "Save the offline file"))
    button(page, "Close").click()
    offline = new_page(base_url="file:", offline=True)
    offline.goto(report.as_uri())
    return [page, linked, offline]


def graph(page, name):
    return page.get_by_role("group", name=name, exact=True)


def test_a_comparison_shows_what_changed_to_every_reader(page, new_page, server):
    fit = example_fit(server, "donors")
    changed = pairs_of(row for row in edge_rows(server, fit) if row["selected"])
    open_fit(page, fit)
    expect(graph(page, "Difference network")).to_contain_text("Flipped (1)")
    page.get_by_role("slider", name="Strength of a link").fill("4")
    page.get_by_role("button", name="pPLCg2 – pErk").click()

    for reader in every_reader(page, new_page):
        panel = reader.get_by_role("region", name="Pair")
        expect(panel).to_contain_text("appears in Stimulated")
        expect(panel).to_contain_text("It moves this way in 8 of 8 donors")
        dots = panel.get_by_role("img", name="Strength in each donor").locator(".trace").first
        expect(dots.locator(".point")).to_have_count(16)
        expect(dots.locator(".js-line")).to_have_count(8)
        assert drawn_pairs(graph(reader, "Difference network")) == changed
        control = graph(reader, "Network of Control")
        expect(control).to_contain_text("from 8 donors")
        assert {"pAkt", "pS6"} in drawn_pairs(control)
        assert {"pBtk", "pPLCg2"} not in drawn_pairs(control)
        expect(reader.get_by_role("img", name=re.compile("Shift in each"))).to_contain_text("pSyk")
        open_view(reader, "Pooling")
        expect(reader.get_by_text("With donors as the replicates, 5 changed")).to_be_visible()
        open_view(reader, "Conditions")
        expect(reader.get_by_role("img", name=re.compile("by condition"))).to_contain_text(
            "Inhibited"
        )
        expect(graph(reader, "Network of Inhibited")).to_be_visible()
        expect(button(reader, "Compare conditions")).to_have_count(int(reader is page))
    assert_accessible(page)

    button(page, "Compare conditions").click()
    page.get_by_label("Compared with").select_option("Inhibited")
    expect(
        page.get_by_text("Paired design: 8 donors, each in both Control and Inh")
    ).to_be_visible()
    button(page, "Find what changed").click()
    expect(page.get_by_text("What changed from Control to Inhibited")).to_be_visible()
    expect(graph(page, "Difference network").locator("[data-edge]")).to_have_count(3)
    page.get_by_role("slider", name="Size of change").fill("30")
    expect(graph(page, "Difference network").locator("[data-edge]")).to_have_count(1)
    assert_accessible(page)


def test_a_trend_is_stated_first_and_opens_on_its_population(page, new_page, server, tmp_path):
    table, pair = mixed_study(1, 0.3, DOSES, 1500)
    table = table.rename(columns={"condition": "dose"}).drop(columns=list(SHARES))
    table.round(1).to_csv(tmp_path / "doses.csv", index=False)
    page.goto(f"/studies/{server.upload(tmp_path / 'doses.csv')['id']}")
    button(page, "Compare conditions").click()
    expect(page.get_by_text("8 donors, each in dose 0, 1, 10 and 100, for a trend")).to_be_visible()
    assert_accessible(page)
    button(page, "Find what changed").click()
    cells = page.get_by_role("img", name="Change in strength").locator(".nsewdrag")
    box = cells.bounding_box()
    cells.hover(position={"x": 0.9 * box["width"], "y": 5})
    expect(page.locator(".hovertext")).to_contain_text("sure")
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("radio", name="CD19")).to_be_checked()

    for reader in every_reader(page, new_page):
        panel = reader.get_by_role("region", name="Pair")
        expect(panel).to_contain_text(f"In CD19, the link between {pair[0]} and {pair[1]}")
        dots = panel.get_by_role("img", name="Strength in each donor").locator(".trace").first
        expect(dots.locator(".point")).to_have_count(32)
        assert drawn_pairs(graph(reader, "Difference network")) == {frozenset(pair)}
        expect(reader.get_by_text("CD14 grew")).to_be_visible()
        expect(reader.get_by_role("img", name="Shift in each marker")).to_contain_text("CD56")


def test_an_ordinary_fit_says_in_how_many_donors_a_link_is_seen(page, server):
    study = server.ask("POST", "/api/examples/donors")
    open_fit(page, server.fit(study["id"]), "pick=pSyk&pick=pBtk")
    expect(page.get_by_role("region", name="Pair")).to_contain_text("8 of 8 donors")


def test_a_pathway_shows_its_arrows_and_their_grounds_to_every_reader(page, new_page, server):
    open_fit(page, example_fit(server, "pathway"))
    expect(graph(page, "Pathway").locator("[data-arrow]")).to_have_count(10)
    click_edge(page, "pJak", "pStat3")
    expect(page.get_by_text("nothing in these experiments decides")).to_be_visible()
    page.get_by_role("radio", name="Circle").check()
    click_edge(page, "pMek", "pErk")

    for reader in every_reader(page, new_page):
        expect(
            reader.get_by_text("pMek drives pErk. The arrow is oriented by Drug B")
        ).to_be_visible()
        expect(reader.get_by_role("radio", name="Circle")).to_be_checked()
        expect(graph(reader, "Pathway")).to_contain_text("no feedback loops")
        assert {"[Drug B]", "pMek"} in drawn_pairs(graph(reader, "Pathway"))
        open_view(reader, "Direction")
        expect(reader.get_by_text("10 arrows and 1 plain line")).to_be_visible()
        expect(reader.get_by_text("10 of 10")).to_be_visible()
    assert_accessible(page)

    before = page.url
    page.get_by_text("Name the targets that you expect").click()
    page.get_by_role("combobox", name="Drug A").select_option(label="pS6")
    page.get_by_role("combobox", name="Drug A, target 2").select_option(label="pErk")
    page.get_by_role("combobox", name=re.compile("^Control")).select_option(label="Not known")
    button(page, "Fit again with these").click()
    expect(page).not_to_have_url(before)
    rings = page.get_by_role("img", name=re.compile("each condition perturbs")).locator(".point")
    expect(rings).to_have_count(2)
    page.get_by_text("Name the targets that you expect").click()
    expect(page.get_by_role("combobox", name=re.compile("^Control"))).to_have_value("")
