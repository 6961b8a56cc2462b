from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.result_page import GRAPH, button
from tests.servers import wait_until
from tests.study.test_populations import blood


def test_edits_of_the_cell_types_survive_a_reload_and_reach_the_methods(page, server):
    files = [(f"d{at}.csv", blood(300, seed=at)[0].to_csv(index=False).encode()) for at in (1, 2)]
    study = server.upload(*files)["id"]
    page.goto(f"/studies/{study}")
    step, summary = page.locator(".cell-types"), page.locator(".launch .summary")
    step.scroll_into_view_if_needed()
    expect(step.locator(".cell-map svg > g")).to_have_count(3)
    step.get_by_label("Colour the map by").get_by_text("Marker").click()
    step.get_by_label("Marker on the map").select_option("CD19")
    step.get_by_text("Shares by sample").click()
    expect(step.locator(".shares [role=img]")).to_have_count(6)
    step.get_by_text("Marker levels").click()
    assert_accessible(page)

    step.get_by_label("Take the cells as one type").check()
    expect(summary).to_contain_text("7 markers")
    step.get_by_label("Take the cells as one type").uncheck()
    step.get_by_text("Marker levels").click()
    step.get_by_label("Node: CD4").check()
    expect(summary).to_contain_text("4 markers")
    step.get_by_label("Split or merge CD4 T cells").select_option(label="Split further")
    halves = step.get_by_label("Split or merge CD4 T cells ")
    expect(halves).to_have_count(2)
    halves.first.select_option(label="Undo the split of CD4 T cells")
    expect(halves).to_have_count(1)
    halves.select_option(label="Merge with CD8 T cells")
    name = step.get_by_label("Name of CD4 T cells & CD8 T cells")
    name.fill("T <cells>")
    name.press("Enter")
    step.get_by_label("Keep B cells").uncheck()
    address = f"/api/studies/{study}"
    wait_until(lambda: "B cells" in server.ask("GET", address)["recipe"]["population_edits"])

    page.reload()
    expect(step.get_by_label("Keep T <cells>")).to_be_checked()
    expect(step.get_by_label("Keep B cells")).not_to_be_checked()
    button(page, "Find the network").click()
    expect(page.locator(GRAPH)).to_contain_text("CD4")
    button(page, "Export").click()
    expect(page.get_by_role("textbox", name="Methods text")).to_contain_text(
        "The analyst merged CD4 T cells and CD8 T cells as T <cells>; left out B cells."
    )
