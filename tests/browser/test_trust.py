import re

from playwright.sync_api import expect

from tests.browser.driving import TABLET, assert_accessible


def card(page, question):
    return page.locator(f'.trust-check[aria-label^="{question}"]')


def unfold(page, question):
    card(page, question).get_by_text("Details", exact=True).click()


def test_the_owner_runs_the_checks_and_a_colleague_reads_them(server, page, new_page):
    study = server.ask("POST", "/api/examples/sachs")
    fit = server.fit(study["id"], transform="log", log_offset=10, robust=False)
    page.goto(f"/fits/{fit['id']}")
    page.get_by_role("tab", name="Can I trust this?").click()
    expect(page.get_by_role("heading", name="With care: 3 things to do")).to_be_visible()
    expect(card(page, "Has the calculation settled?")).to_be_hidden()
    assert page.locator(".workspace").bounding_box()["height"] < 1300
    page.get_by_text("checks passed").click()
    expect(card(page, "Has the calculation settled?")).to_be_visible()
    expect(card(page, "Has the calculation settled?")).to_contain_text("4 independent runs agree")
    expect(card(page, "Is this one population?")).to_contain_text("two peaks in jnk")
    shapes = card(page, "Do the cells look as the model expects?")
    unfold(page, "Do the cells look")
    shapes.get_by_role("combobox").select_option("raf")
    expect(shapes.locator("figcaption")).to_contain_text("raf")

    page.get_by_role("button", name="Try other assumptions").click()
    expect(card(page, "Would other assumptions")).to_contain_text("held with a sparser prior")

    replicates = card(page, "How many cells do I need?")
    replicates.get_by_text("Choose the sizes").click()
    replicates.get_by_label("Subset sizes").fill("1,000")
    replicates.get_by_role("button", name="Run the replicate study").click()
    expect(replicates.get_by_role("alert")).to_contain_text("Choose sizes up to 426")
    replicates.get_by_label("Subset sizes").fill("50, 200")
    replicates.get_by_label("Graphical lasso", exact=True).check()
    replicates.get_by_role("button", name="Run the replicate study").click()
    unfold(page, "How many cells")
    expect(replicates.locator("tbody tr")).to_have_count(4)
    expect(replicates.locator(".js-plotly-plot")).to_have_count(4)
    assert_accessible(page)

    expect(page).to_have_url(re.compile("check=replicates"))
    link = server.ask("POST", f"/api/fits/{fit['id']}/links", json={"view": page.url.split("?")[1]})
    colleague = new_page(viewport=TABLET)
    colleague.goto(link["url"])
    expect(card(colleague, "Do the cells look").locator("figcaption")).to_contain_text("raf")
    expect(card(colleague, "How many cells do I need?").locator("tbody tr")).to_have_count(4)
    expect(colleague.get_by_role("button", name="Run the replicate study")).to_have_count(0)
    assert colleague.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(colleague.get_by_role("button", name="Fit again")).to_have_count(0)

    card(page, "Are the relations straight?").get_by_role("button", name="Open").click()
    expect(page.get_by_role("region", name="Pair")).to_be_visible()
    page.get_by_role("button", name="Fit again with the correction").click()
    expect(page).not_to_have_url(re.compile(fit["id"]))
    expect(card(page, "Do the cells look")).to_contain_text("Edgewise corrected for skew")
    expect(card(page, "Do the cells look")).to_be_hidden()


def test_the_checks_follow_the_sliders_or_say_offline_that_they_cannot(
    server, page, new_page, tmp_path
):
    study = server.ask("POST", "/api/examples/sachs")
    fit = f"/fits/{server.fit(study['id'], **study['suggested'])['id']}"
    own = sum(edge["selected"] for edge in server.ask("GET", f"/api{fit}/edges")["edges"])
    strong = server.ask("GET", f"/api{fit}/edges?delta=0.4")["edges"]
    shown = sum(edge["selected"] for edge in strong)
    assert 1 < shown < own
    page.goto(f"{fit}?tab=trust")
    expect(page.get_by_text(f"{own} links checked")).to_be_visible()
    page.get_by_role("slider", name="Strength").fill("40")
    expect(page.get_by_text(f"{shown} links checked")).to_be_visible()

    view = {"view": page.url.split("?")[1]}
    colleague = new_page()
    colleague.goto(server.ask("POST", f"/api{fit}/links", json=view)["url"])
    expect(card(colleague, "What did the model assume?")).to_contain_text("stronger than 0.4")

    report = tmp_path / "report.html"
    report.write_bytes(server.post(f"/api{fit}/exports/html", json=view).content)
    colleague.goto(report.as_uri())
    expect(colleague.get_by_text(f"{own} links shown when the sliders are reset")).to_be_visible()
    colleague.get_by_role("button", name="Reset").click()
    expect(colleague.get_by_text("An offline file cannot repeat")).to_have_count(0)
