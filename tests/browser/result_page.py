"""Reading and working the result page, as a user does."""

import re

from playwright.sync_api import expect

GRAPH = "[data-main-view] .graph > svg"
QUESTIONS = {
    "What is linked|What changed": (
        "Network",
        "Direction",
        "Neighbourhood",
        "Hubs and communities",
    ),
    "Where does it differ": ("Each population", "Conditions", "Pooling"),
    "How strong is the evidence": (
        "Present or absent",
        "Correlations",
        "Intervals",
        "Histograms",
        "Independence",
    ),
    "Do others agree": ("Reference", "Compare methods", "Side by side"),
    "Can I trust this": ("Checks", "Resampling"),
}


def open_fit(page, fit, query=""):
    page.goto(f"/fits/{fit['id']}?{query}")
    expect(page.get_by_role("tablist")).to_be_visible()


def open_view(page, name):
    """Clicks the tab of its question, and then the view if it is not the first there."""
    question = next(question for question, views in QUESTIONS.items() if name in views)
    tab = page.get_by_role("tab", name=re.compile(question))
    tab.click()
    expect(tab).to_have_attribute("aria-selected", "true")
    panel = page.get_by_role("tabpanel", name=name, exact=True)
    if not panel.count():
        page.get_by_role("group", name="View", exact=True).get_by_label(name).check()
    expect(panel).to_be_visible()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def marker(page, name):
    return button(page.locator(GRAPH), name)


def drawn_pairs(scope):
    names = scope.locator("[data-edge]").evaluate_all("all => all.map(one => one.dataset.edge)")
    return {frozenset(name.split("|")) for name in names}


def edge_rows(server, fit, **query):
    return server.ask("GET", f"/api/fits/{fit['id']}/edges", params=query)["edges"]


def pairs_of(rows):
    return {frozenset((row["source"], row["target"])) for row in rows}


def click_edge(page, first, second):
    line = page.locator(f'[data-edge="{first}|{second}"], [data-edge="{second}|{first}"]')
    middle = line.evaluate(
        """line => {
          const { x, y } = line.getPointAtLength(line.getTotalLength() / 2)
            .matrixTransform(line.getScreenCTM());
          return [x, y];
        }"""
    )
    page.mouse.click(*middle)


def drag_marker(page, name, across, down):
    box = marker(page, name).locator("rect").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across, y + down, steps=3)
    page.mouse.up()


def create_link(page):
    button(page, "Share").click()
    button(page, "Create a link").click()
    url = page.get_by_role("textbox", name="Link").first.input_value()
    button(page, "Close").click()
    return url
