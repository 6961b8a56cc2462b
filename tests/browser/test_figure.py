from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import GRAPH, button, open_fit, open_view


def test_a_figure_of_chosen_populations_has_the_screens_colours(page, server):
    study = server.ask("POST", "/api/examples/blood")
    open_fit(page, server.fit(study["id"], **study["suggested"]))
    page.get_by_label("Colours of the markers").select_option("level")
    expect(page.locator(GRAPH)).to_contain_text("Mean level")
    open_view(page, "Each population")
    second = page.locator(".small-multiples > div").nth(1)
    expect(second).to_contain_text("Mean level")
    name, nodes = second.get_by_role("button").first.inner_text(), second.locator(".node rect")
    fills = nodes.evaluate_all("all => all.map((one) => one.getAttribute('fill'))")

    button(page, "Save as a figure").click()
    page.get_by_role("dialog").get_by_role("checkbox").first.uncheck()
    page.get_by_label("Width").select_option("medium")
    expect(page.get_by_role("img", name="The figure")).to_be_visible()
    assert_accessible(page)
    svg = ElementTree.parse(download(page, button(page, "Figure: SVG"))).getroot()
    assert svg.get("width") == "120mm" and svg.find("*[@id='a-title']")[1].text == name
    assert [disc.get("fill") for disc in svg.iterfind("*[@id='a-markers']/{*}circle")] == fills
    assert len(set(fills)) > 2


def test_the_response_curve_goes_either_way(page, sachs_fit):
    open_fit(page, sachs_fit, "pick=erk&pick=akt")
    across = page.get_by_role("img", name="Response curve").locator(".xtitle")
    expect(across).to_have_text("erk")
    button(page, "Swap the axes").click()
    expect(across).to_have_text("akt")
