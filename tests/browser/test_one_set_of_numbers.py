"""Every kind of result shows the same edges, order, marks and figures as all its exports."""

import json
import re
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import download
from tests.browser.result_page import GRAPH, button, open_fit, open_view
from tests.page_vectors import FITS

OTHER_THRESHOLDS = {
    "posterior": "delta=0.05&threshold=0.01",
    "difference": "delta=0.2&fdr=0.01",
    "wide inclusion": "threshold=0.99&colour=reference",
    "penalty path": "threshold=0.3",
    "directed graph": "threshold=100",
    "moral graph": "threshold=0.3",
    "graph posterior": "threshold=0",
}
# The table holds only the rows near its scroll position.
READ_ROWS = """async (table) => {
  const rows = [], count = table.getAttribute("aria-rowcount") - 1;
  while (rows.length < count) {
    table.parentElement.scrollTop = 36 * rows.length;
    await new Promise(requestAnimationFrame);
    for (const row of table.querySelectorAll("tr[aria-rowindex]"))
      rows[row.ariaRowIndex - 2] = [row.cells[0].textContent, row.querySelector("mark") !== null];
  }
  return rows;
}"""
# Its legend and caption, and each line's colour.
READ_FIGURE = """(text) => {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml");
  const colour = (line) => line.closest("[stroke]").getAttribute("stroke");
  return {
    legend: [...svg.querySelectorAll("[data-legend] text")].map((one) => one.textContent),
    lines: [...svg.querySelectorAll("[data-edge]")].map((one) => [one.dataset.edge, colour(one)]),
    places: [...svg.querySelectorAll("[data-marker]")].map((one) => one.getAttribute("transform")),
  };
}"""
READ_LOOKS = """(lines) => lines.map((line) =>
  ["data-edge", "stroke", "stroke-opacity", "stroke-width"].map((one) => line.getAttribute(one)))
"""


@pytest.fixture(scope="module")
def studies(server):
    examples = {example for example, _ in FITS.values()}
    return {example: server.ask("POST", f"/api/examples/{example}") for example in examples}


def row(source, target, edge):
    return [f"{source} {'→' if edge['arrow'] else '–'} {target}", edge.get("in_reference", False)]


def spreadsheet_rows(table):
    """A pair that is listed both ways round is one line: its arrow, or else its better row."""
    if "linked" in table:
        table = table[table["linked"]].assign(arrow=table["selected"])
        table = table.sort_values("arrow", ascending=False, kind="stable")
        table = table[~table[["source", "target"]].apply(frozenset, axis=1).duplicated()]
    else:
        table = table[table["selected"]].assign(arrow=table.get("compelled", False))
    return [row(e["source"], e["target"], e) for e in table.sort_index().to_dict("records")]


def cx2_rows(path):
    aspects = {name: items for one in json.loads(path.read_text()) for name, items in one.items()}
    names = {node["id"]: node["v"]["name"] for node in aspects["nodes"]}
    links = [edge for edge in aspects["edges"] if edge["v"]["interaction"] != "target"]
    return [row(names[edge["s"]], names[edge["t"]], edge["v"]) for edge in links]


def printed_lines(page):
    """From the dialog's figure, which the command line draws too. Its best line is the last."""
    svg = ElementTree.parse(download(page, button(page, "Figure: SVG")))
    lines = {line.findtext("{*}title"): line for line in svg.iterfind(".//{*}title/..")}
    return {name: line for name, line in reversed(lines.items()) if not name.startswith("[")}


def check_looks(page, printed):
    """The same colours and opacities as on screen, and widths in the same proportions."""
    screen = page.locator(GRAPH).first.locator("[data-edge]").evaluate_all(READ_LOOKS)
    screen = {ends(name): look for name, *look in screen}
    scales = []
    for name, line in printed.items():
        colour, opacity, width = screen[ends(name)]
        assert line.get("stroke") == colour
        assert float(line.get("opacity")) == pytest.approx(float(opacity), abs=0.02)
        scales += [float(line.get("stroke-width")) / float(width)] * (float(width) > 1)
    assert scales == pytest.approx(scales[:1] * len(scales), rel=0.03)


def ends(label):
    return frozenset(re.split(" [→–] |[|]", label))


def on_screen(page, fit, query):
    """The table's rows, and the tally."""
    open_fit(page, fit, query)
    page.locator(f"{GRAPH}, [data-main-view] canvas").first.wait_for()
    rows = page.locator(".edge-table table").evaluate(READ_ROWS)
    tally = page.locator(".tally").inner_text()
    return rows, tally


def saved_figure(page):
    """The screen's own picture. The dialog is left open."""
    if page.locator(GRAPH).count() and not page.url.startswith("file:"):
        saved = download(
            page, page.locator("[data-main-view] .graph-card").first.get_by_text("SVG")
        )
        button(page, "Export").click()
    else:
        button(page, "Export").click()
        saved = download(page, button(page, "As on screen: SVG"))
    return page.evaluate(READ_FIGURE, saved.read_text())


def scores_on_screen(page):
    """The average precision, and how many of the lines are in the reference."""
    page.get_by_role("tab", name="Do others agree?").click()
    if page.get_by_role("radio", name="Compare methods").count():
        open_view(page, "Compare methods")
        text = page.get_by_text("The ranking’s average precision").inner_text()
        return re.search(r"precision is ([\d.]+)", text)[1], int(re.search(r"find (\d+)", text)[1])
    open_view(page, "Reference")
    precision, _, found = page.get_by_role("table", name="Scores").locator("td").all()
    return precision.inner_text(), int(found.inner_text().split()[0])


def check_tables(page, rows, methods):
    def save(name):
        return download(page, button(page, name))

    assert spreadsheet_rows(pd.read_csv(save("Edge table: CSV"))) == rows
    sheets = pd.read_excel(save("Edge table: Excel"), sheet_name=None)
    assert spreadsheet_rows(sheets["Edges"]) == rows
    assert sheets["Methods"].columns[0] == methods.splitlines()[0]
    assert cx2_rows(save("For Cytoscape: CX2")) == rows
    graphml = save("For Cytoscape: GraphML")
    graph = nx.read_graphml(graphml)
    edges = ElementTree.parse(graphml).iterfind(".//{*}edge")
    links = [(edge.get("source"), edge.get("target")) for edge in edges]
    assert [row(a, b, graph.edges[a, b]) for a, b in links if a[0] != "["] == rows
    assert graph.graph["description"] == methods


@pytest.mark.parametrize("kind", OTHER_THRESHOLDS)
def test_the_screen_and_every_export_agree(server, studies, page, new_page, kind):
    example, options = FITS[kind]
    fit = server.fit(studies[example]["id"], **studies[example]["suggested"] | options)
    report, tables = None, []
    for query in "", OTHER_THRESHOLDS[kind]:
        rows, tally = on_screen(page, fit, query)
        tables.append(rows)
        assert tally.startswith(f"{len(rows)} edge")
        figure = saved_figure(page)
        drawn = [ends(name) for name, _ in figure["lines"] if not name.startswith("[")]
        assert len(drawn) == len(rows) and set(drawn) == {ends(label) for label, _ in rows}
        if page.locator(GRAPH).count():
            screen = page.locator(GRAPH).first.evaluate(
                "svg => new XMLSerializer().serializeToString(svg)"
            )
            assert figure == page.evaluate(READ_FIGURE, screen)
            check_looks(page, printed_lines(page))
        if "colour=reference" in query:
            assert "In the reference" in figure["legend"]
            colours = {ends(name): colour for name, colour in figure["lines"]}
            marks = {(colours[ends(label)], known) for label, known in rows}
            assert len(marks) == len(dict(marks)) == len({known for _, known in rows})
            printed = printed_lines(page)
            assert {ends(name): line.get("stroke") for name, line in printed.items()} == colours
        methods = page.get_by_role("textbox", name="Methods text").input_value()
        assert f"The network shows {len(rows)} edge" in methods
        if false := re.search(r"([\d.]+) expected to be false", tally):
            assert re.search(f"false edges is (below )?{false[1]}", methods)

        open_fit(page, fit, f"{query}&tab={'levels' if kind == 'difference' else 'reference'}")
        button(page, "Export").click()
        # Coloured by the reference, its links are drawn over the others.
        layered = sorted(rows, key=lambda row: "colour=reference" in query and not row[1])
        assert list(printed_lines(page)) == [label for label, _ in layered]
        check_tables(page, rows, methods)
        report = report or download(page, button(page, "Offline report: HTML"))
        button(page, "Close").click()
        if kind != "difference":
            precision, found = scores_on_screen(page)
            written = float(re.search(r"average precision of ([\d.]+)", methods)[1])
            assert 0 < written <= 1 and written == pytest.approx(float(precision), abs=0.0051)
            assert found == sum(known for _, known in rows)

    assert tables[0] != tables[1]

    # The report was saved at the default thresholds, and is read at the others.
    offline = new_page(base_url="file:", offline=True)
    offline.goto(f"{report.as_uri()}?{query}")
    assert saved_figure(offline) == figure
    expect(offline.get_by_role("textbox", name="Methods text")).to_have_value(methods)
    assert offline.locator(".edge-table table").evaluate(READ_ROWS) == rows
