import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.driving import assert_accessible, download
from tests.browser.result_page import open_view


@pytest.fixture(scope="module")
def study(server):
    return server.ask("POST", "/api/examples/regulons")


@pytest.fixture(scope="module")
def fit_id(server, study):
    return server.fit(study["id"], **study["suggested"])["id"]


def search(page, label, text):
    page.get_by_label(label, exact=True).first.fill(text)
    page.keyboard.press("Enter")


def test_overview_follows_the_slider_and_the_search(server, page, fit_id):
    edges = server.ask("GET", f"/api/fits/{fit_id}/edges")["edges"]
    selected = [edge for edge in edges if edge["selected"]]
    page.goto(f"/fits/{fit_id}")
    canvas = page.get_by_role("img", name="among 600 genes")
    expect(canvas).to_have_accessible_name(re.compile(f"^{len(selected)} edges"))
    before = canvas.screenshot()

    page.get_by_role("slider", name="How sure").fill("80")
    sure = sum(edge["probability"] > 0.9 for edge in edges)
    expect(canvas).to_have_accessible_name(re.compile(f"^{sure} edges"))
    assert canvas.screenshot() != before

    search(page, "Find a gene", "eg02")
    expect(page.get_by_text("No such name. Similar: reg02")).to_be_visible()
    assert "pick=" not in page.url
    search(page, "Find a gene", "REG02")
    links = sum(
        "reg02" in (edge["source"], edge["target"]) for edge in edges if edge["probability"] > 0.9
    )
    assert links < sum("reg02" in (edge["source"], edge["target"]) for edge in selected)
    expect(page.get_by_role("heading", name=f"reg02 has {links} links")).to_be_visible()
    assert_accessible(page)

    # Zooming centres the chosen gene, so a click in the middle finds it again.
    page.get_by_role("button", name="Zoom in").click()
    page.get_by_role("button", name="Close the panel").click()
    canvas.click()
    expect(page).to_have_url(re.compile("pick=reg02"))
    picture = download(page, page.get_by_role("button", name="Save as PNG"))
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_methods_side_by_side_in_a_link_and_a_report(server, page, new_page, fit_id, tmp_path):
    page.goto(f"/fits/{fit_id}?tab=methods")
    page.get_by_role("button", name="Compare the methods").click()
    expect(page.get_by_text("Fit to held-out samples")).to_be_visible(timeout=PATIENCE_MS)
    assert_accessible(page)

    view = "tab=neighbourhood&pick=reg03"
    link = server.ask("POST", f"/api/fits/{fit_id}/links", json={"view": view})
    report = tmp_path / "report.html"
    report.write_bytes(server.post(f"/api/fits/{fit_id}/exports/html", json={"view": view}).content)
    for address in link["url"], report.as_uri():
        reader = new_page()
        reader.goto(address)
        expect(reader.get_by_role("group", name=re.compile("^reg03: "))).to_have_count(10)
        expect(reader.get_by_role("heading", name=re.compile("reg03 has"))).to_be_visible()
        open_view(reader, "Hubs and communities")
        expect(reader.get_by_role("region", name="Hubs")).to_contain_text("reg01")
        open_view(reader, "Compare methods")
        expect(reader.get_by_role("radio", name="Side by side")).to_have_count(0)
        # Only a server can answer this one.
        independence = reader.get_by_role("tab", name="How strong is the evidence?")
        if address == link["url"]:
            open_view(reader, "Independence")
        else:
            if independence.count():
                independence.click()
            expect(reader.get_by_text("Are two genes independent")).to_have_count(0)
            expect(reader.get_by_role("radio", name="Independence")).to_have_count(0)


def test_a_fit_of_all_genes_is_scored_and_leads_to_one_with_the_regulators(server, page, study):
    fit = server.fit(study["id"], model="nodewise", regulators=[])
    page.goto(f"/fits/{fit['id']}?tab=methods")
    expect(page.get_by_text("Precision and recall of this fit")).to_be_visible()
    open_view(page, "Neighbourhood")
    page.get_by_label("Choose a regulator").select_option("reg02")
    offer = page.get_by_role("button", name="Fit again with")
    offer.click()
    expect(page).not_to_have_url(re.compile(fit["id"]))
    heading = page.get_by_role("heading", name="The neighbours of reg02")
    expect(heading).to_be_visible(timeout=PATIENCE_MS)
    expect(offer).to_have_count(0)


def test_two_targets_of_a_regulator_are_never_called_independent(server, page, study):
    fit = server.fit(study["id"], model="hill-climb", edges=60, regulators=["reg01"])
    first, second = (
        e["target"] for e in server.ask("GET", f"/api/fits/{fit['id']}/edges")["edges"][:2]
    )
    page.goto(f"/fits/{fit['id']}?tab=independence")
    search(page, "First gene", first)
    search(page, "Second gene", second)
    expect(page.get_by_text(f"{first} and {second} are not independent")).to_be_visible()
    page.locator('[data-marker="reg01"]').click()
    expect(page.get_by_text(f"never tested {first} against {second}, given reg01")).to_be_visible()
    assert_accessible(page)

    page.goto(f"/fits/{fit['id']}?pick={first}&pick={second}")
    expect(page.get_by_role("region", name="Pair")).to_contain_text("This fit never tested")
    page.get_by_role("button", name="Close the panel").click()

    open_view(page, "Resampling")
    page.get_by_role("button", name="Resample", exact=True).click()
    # A lone regulator's arrows fit as well the other way round.
    expect(page.get_by_role("row", name=f"reg01 – {first}")).to_contain_text("100%")
