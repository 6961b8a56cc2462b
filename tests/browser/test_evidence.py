from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import edge_rows, open_fit, open_view


def chart(page, title):
    return page.get_by_role("figure").filter(has_text=title)


def click_on(page, mark):
    """Plotly listens on a layer above its marks."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)


def test_an_edge_shows_its_evidence(page, sachs_fit):
    page.goto(f"/fits/{sachs_fit['id']}?pick=akt&pick=erk")
    panel = page.get_by_role("region", name="Pair", exact=True)
    expect(panel).to_contain_text("akt and erk are almost certainly directly linked")
    expect(panel).to_contain_text("from 0.87 (marginal) to 0.85 (partial)")
    expect(chart(page, "Plausible values")).to_contain_text("±δ")
    expect(chart(page, "Residuals")).to_contain_text("erk, residual")
    expect(panel.get_by_role("listitem")).to_have_count(4)
    assert_accessible(page)
    picture = download(page, chart(page, "As measured").get_by_role("button", name="SVG"))
    assert ">akt</text>" in picture.read_text()


def test_a_pair_without_an_edge_says_what_explains_it_away(page, sachs_fit):
    page.goto(f"/fits/{sachs_fit['id']}?pick=erk&pick=pka")
    panel = page.get_by_role("region", name="Pair", exact=True)
    expect(panel).to_contain_text("unlikely to be directly linked")
    expect(panel).to_contain_text("Holding akt fixed explains away most of their correlation")


def test_a_marker_leads_to_its_neighbours(page, sachs_fit):
    page.goto(f"/fits/{sachs_fit['id']}?pick=akt")
    panel = page.get_by_role("region", name="Marker", exact=True)
    expect(panel).to_contain_text("akt has 2 direct links")
    expect(panel).to_contain_text("2 (2 to 2)")
    expect(chart(page, "Distribution")).to_contain_text("akt, transformed")
    assert_accessible(page)
    panel.get_by_role("button", name="pka").click()
    expect(page.get_by_text("akt and pka are almost certainly")).to_be_visible()


def test_the_overviews_share_thresholds_and_selection(page, sachs_fit):
    page.goto(f"/fits/{sachs_fit['id']}?tab=correlations&delta=0.5")
    dots = chart(page, "Direct (partial correlation)").first.locator(".scatterlayer .point")
    expect(dots).to_have_count(2 * 3)
    assert_accessible(page)
    click_on(page, dots.first)
    expect(page.get_by_text("are almost certainly directly linked")).to_be_visible()

    open_view(page, "Intervals")
    forest = chart(page, "Posterior means")
    expect(forest.locator(".ytick").first).to_have_text("erk – akt")
    expect(forest.locator(".scatterlayer .point")).to_have_count(30 + 1)
    assert_accessible(page)

    open_view(page, "Histograms")
    # The two selected markers are outlined.
    expect(chart(page, "Each marker after its transform").locator(".js-line")).to_have_count(11 + 2)
    assert_accessible(page)


def test_the_ordered_model_shows_what_the_reverse_order_gives(page, server, sachs_fit):
    fit = server.fit(sachs_fit["study_id"], model="cholesky", recipe=sachs_fit["recipe"])
    row = max(edge_rows(server, fit), key=lambda row: abs(row["order_difference"]))
    open_fit(page, fit, f"pick={row['source']}&pick={row['target']}")
    panel = page.get_by_role("region", name="Pair", exact=True)
    difference = f"{row['order_difference']:.2f}".replace("-", "−")
    expect(panel).to_contain_text(f"Order difference{difference}")
    expect(page.get_by_role("region", name="Edge table")).to_contain_text("reversed >99%")
