"""From a table to a link, and what can happen to a fit on the way."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import GRAPH, button, create_link, drawn_pairs, open_fit, open_view
from tests.servers import wait_until


def named(name, content):
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def test_upload_fit_sliders_curve_and_link(page, new_page, chain_table):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(named("chain.csv", chain_table()))
    button(page, "Find the network").click()
    page.wait_for_selector(GRAPH)
    assert drawn_pairs(page) == set(map(frozenset, ["AB", "BC", "CD"]))
    expect(page.locator('[data-edge="A|B"]')).to_have_attribute("stroke", "#0072B2")
    expect(page.locator('[data-edge="B|C"]')).to_have_attribute("stroke", "#D55E00")

    # Held back, not counted: the page may still be asking for things that the sliders do not need.
    held = []
    page.route("**/api/**", lambda route: held.append(route))
    page.get_by_role("slider", name="Strength").fill("40")
    page.get_by_role("slider", name="How sure").fill("0.9")
    expect(page.get_by_text("2 edges shown")).to_be_visible()
    assert drawn_pairs(page) == set(map(frozenset, ["AB", "BC"]))
    for route in held:
        route.continue_()
    page.unroute("**/api/**")

    open_view(page, "Reference")
    expect(page.get_by_text("No reference network")).to_be_visible()
    known = named("known.csv", b"from,to\na,b\nb,c\nc,Delta\n")
    page.get_by_label("Upload a reference").set_input_files(known)
    scores = page.get_by_role("table", name="Scores").get_by_role("cell")
    expect(scores).to_have_text(["1.00", "0.20", "2 of 2"])
    expect(page.get_by_text("1 name matches nothing")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("What Delta means").fill("D")
    expect(scores).to_have_text(["1.00", "0.30", "2 of 3"])

    reader = new_page()
    reader.goto(create_link(page))
    expect(reader.get_by_role("table", name="Scores")).to_contain_text("2 of 3")
    expect(reader.locator("[data-curve]")).to_have_count(1)
    expect(reader.get_by_role("slider", name="How sure")).to_have_value("0.9")
    for owners in ("Share", "Try another model", "Remove"):
        expect(button(reader, owners)).to_have_count(0)

    button(page, "Remove").click()
    expect(page.get_by_text("No reference network")).to_be_visible()


def test_trying_another_model_keeps_the_first_beside_it(page, server, chain_table):
    study = server.upload(("chain.csv", chain_table()))
    open_fit(page, server.fit(study["id"], markers=["A", "B", "C", "D"]))
    button(page, "Try another model").click()
    page.get_by_text("Other methods").click()
    page.get_by_role("radio", name="Graphical lasso").check()
    page.get_by_label("Number of edges").fill("1")
    assert_accessible(page)
    button(page, "Find the network").click()
    expect(page.get_by_role("slider", name="How strict")).to_be_visible()
    expect(page.locator("[data-marker]")).to_have_count(4)
    assert drawn_pairs(page) == {frozenset("AB")}

    open_view(page, "Side by side")
    expect(page.get_by_text("agree on 1 edge and disagree on 2")).to_be_visible()
    disputed = page.get_by_role("region", name="Disagreements").get_by_role("rowheader")
    expect(disputed).to_have_text(["B – C", "C – D"])
    expect(page.locator("[data-edge][stroke-dasharray]")).to_have_count(2)
    places = page.locator('[data-marker="A"]').evaluate_all(
        "all => all.map(one => one.getAttribute('transform'))"
    )
    assert places[0] == places[1]
    assert_accessible(page)


@pytest.fixture(scope="module")
def hard_study(server):
    """Many alike markers and few cells, on which a sampler is slow to settle."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(80, 40)) + 3 * rng.normal(size=(80, 1))
    table = pd.DataFrame(cells).add_prefix("CD").to_csv(index=False)
    return server.upload(("hard.csv", table.encode()))


def test_a_running_fit_is_drawn_survives_a_lost_connection_and_can_be_cancelled(
    new_page, server, hard_study
):
    fit = server.submit(hard_study["id"], target_error=0.001, effort=20)
    page = new_page(allowed="ERR_INTERNET_DISCONNECTED")
    try:
        page.goto(f"/fits/{fit['id']}")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.context.set_offline(True)
        expect(page.get_by_text("Reconnecting")).to_be_visible()
        page.context.set_offline(False)
        expect(page.get_by_text("Reconnecting")).to_be_hidden()
        expect(page.get_by_text(re.compile(r"Provisional: \d+ edges? so far"))).to_be_visible()
        expect(page.get_by_role("button", name="Save")).to_have_count(0)
        assert_accessible(page)
        button(page, "Cancel").click()
        expect(page.get_by_text("The fit was cancelled")).to_be_visible()
        expect(page.get_by_text("Provisional")).to_have_count(0)
        assert server.ask("GET", f"/api/fits/{fit['id']}/provisional") is None
        wait_until(lambda: not list(server.data_dir.glob("studies/*/results/*.provisional")))
        assert server.ask("GET", f"/api/fits/{fit['id']}")["status"] == "cancelled"
        assert_accessible(page)
    finally:
        server.ask("POST", f"/api/fits/{fit['id']}/cancel")


def test_an_unconverged_fit_says_so_on_the_page_and_in_its_figure(page, server, hard_study):
    open_fit(page, server.fit(hard_study["id"], target_error=0.001, effort=0.01))
    expect(page.get_by_text("Not converged", exact=True)).to_be_visible()
    expect(page.get_by_text("Converged", exact=True)).to_have_count(0)
    expect(page.get_by_text("The sampler stopped before")).to_be_visible()
    assert "not converged" in download(page, button(page, "Save Network as SVG")).read_text()


def test_a_failed_or_missing_fit_gives_its_reason(page, server, hard_study):
    fit = server.submit(hard_study["id"], markers=["CD1", "CD2", "Nothing"])
    page.goto(f"/fits/{fit['id']}")
    expect(page.get_by_role("alert")).to_contain_text("Nothing")
    page.get_by_role("link", name="Back to the set-up").click()
    expect(page).to_have_url(re.compile(f"/studies/{hard_study['id']}"))
    page.goto("/fits/missing")
    expect(page.get_by_text("There is no such fit")).to_be_visible()
