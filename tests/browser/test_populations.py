import pandas as pd
from playwright.sync_api import expect

from edgewise.examples import blood
from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import (
    GRAPH,
    button,
    create_link,
    drawn_pairs,
    edge_rows,
    open_fit,
    open_view,
    pairs_of,
)


def test_a_population_is_one_click_away_and_stays_chosen(page, new_page, server):
    cells = blood.simulate().rename(columns={"type": "population"}).drop(columns=[*blood.SURFACE])
    fit = server.fit(server.upload(("blood.csv", cells.to_csv(index=False).encode()))["id"])
    rows = edge_rows(server, fit, by_population=True)
    in_b = pairs_of(row for row in rows if row["selected"] and row["population"] == "B")
    open_fit(page, fit, "pick=pStat1&pick=pStat3")
    expect(page.locator(GRAPH)).to_contain_text("Within populations.")
    expect(page.locator(f"{GRAPH} .dimmed [data-edge]")).to_have_count(9)
    expect(page.get_by_text("It holds in Monocyte and B, with opposite signs.")).to_be_visible()
    assert_accessible(page)

    open_fit(page, fit)
    page.get_by_label("Between populations").check()
    between = [row for row in edge_rows(server, fit) if row["between_only"]]
    assert drawn_pairs(page.locator(GRAPH)) == pairs_of(between) | set(map(frozenset, blood.LINKS))
    open_view(page, "Each population")
    expect(page.locator(".small-multiples .graph > svg")).to_have_count(5)
    assert drawn_pairs(page.get_by_role("group", name="Network of B")) == in_b
    button(page, "B").click()
    expect(page.locator(GRAPH)).to_contain_text("Within B.")

    link = create_link(page)
    button(page, "Export").click()
    table = pd.read_csv(download(page, button(page, "Edge table: CSV")))
    assert pairs_of(table[table["selected"]].to_dict("records")) == in_b
    report = download(page, button(page, "Offline report: HTML"))
    for address in (link, report.rename(report.with_suffix(".html")).as_uri()):
        reader = new_page()
        reader.goto(address)
        expect(reader.locator(GRAPH)).to_contain_text("Within B.")
        assert drawn_pairs(reader.locator(GRAPH)) == in_b
        button(reader, "pBtk – pPLCg2").click()
        expect(reader.get_by_text("The cells behind it")).to_be_visible()
        button(reader, "Export").click()
        expect(reader.get_by_role("textbox", name="Methods text")).to_contain_text("alone: B.")
