import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible
from tests.browser.result_page import button, open_fit
from tests.servers import Client, running_server
from tests.service.tables import chain_file, new_fit

KEY = "the key of the test lab"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("lab"), lab_key=KEY) as server:
        yield server


def enter_key(page, key):
    page.get_by_label("Lab key").fill(key)
    page.keyboard.press("Enter")


def enter_code(page, code):
    page.get_by_text("I have studies already").click()
    page.get_by_label("Your code").fill(code)
    page.keyboard.press("Enter")
    expect(page.get_by_text("From a script")).to_be_visible()


def script_of(page, lab):
    page.get_by_role("button", name="Account").click()
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_role("textbox", name="Token").input_value()
    return Client(lab.url, headers={"Authorization": f"Bearer {token}"})


def test_the_key_a_script_token_and_a_second_browser(lab, new_page):
    page = new_page(base_url=lab.url)
    page.goto("/")
    enter_key(page, "a guess")
    expect(page.get_by_role("alert")).to_contain_text("not this lab's key")
    assert_accessible(page)
    enter_key(page, KEY)
    recovery = page.get_by_role("textbox", name="Recovery code").input_value()
    page.get_by_role("button", name="I have kept it").click()
    expect(page.get_by_text("Keep your recovery code")).to_have_count(0)
    script = script_of(page, lab)
    script.upload(chain_file("From a script.csv"))
    page.get_by_role("button", name="Add a browser").click()
    code = page.get_by_role("textbox", name="Code", exact=True).input_value()
    assert_accessible(page)

    other = new_page(base_url=lab.url)
    other.goto("/")
    enter_code(other, code)

    page.get_by_role("button", name="Revoke it").click()
    expect(page.get_by_role("button", name="Make a token")).to_be_visible()
    assert script.get("/api/studies").status_code == 401
    page.get_by_role("listitem").filter(has_text="This one").get_by_role("button").click()
    enter_code(page, recovery)


def test_the_share_dialog_previews_names_and_a_double_click_makes_one_link(server, new_page):
    study = server.upload(chain_file("Jane Roe.csv"))
    fit = server.fit(study["id"], **new_fit())
    page, reader = new_page(), new_page()
    open_fit(page, fit)
    button(page, "Share").click()
    sample, title = (page.get_by_label(f"for the {kind} Jane Roe") for kind in ("sample", "study"))
    expect(sample).to_have_value("Sample 1")
    assert_accessible(page)
    button(page, "Create a link").dblclick(delay=60)
    reader.goto(page.get_by_role("textbox", name="Link").input_value())
    expect(reader.get_by_role("heading", name="Shared study")).to_be_visible()
    assert "Jane" not in reader.content()
    page.get_by_role("checkbox", name="Show names").check()
    expect(sample).to_have_value("Jane Roe")
    title.fill("A pilot")
    title.press("Enter")
    expect(page.get_by_role("cell", name="A pilot").first).to_be_visible()
    reader.reload()
    expect(reader.get_by_role("heading", name="A pilot")).to_be_visible()
    assert len(server.ask("GET", f"/api/fits/{fit['id']}/links")) == 1


def test_a_waiting_page_reconnects_after_the_server_is_killed(tmp_path, new_page):
    with running_server(tmp_path, embedded_worker=False) as server:
        server.submit(server.upload(chain_file())["id"], **new_fit())
        page = new_page(base_url=server.url, allowed="net::ERR_")
        page.goto("/")
        page.get_by_role("link", name="Waiting to start").click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        expect(page.get_by_role("button", name="Account")).to_have_count(0)
        server.api.kill()
        expect(page.get_by_text("Reconnecting")).to_be_visible()
        server.settings["embedded_worker"] = True
        server.start()
        page.locator("[data-edge]").first.wait_for(state="attached")
        expect(page.get_by_text("Reconnecting")).to_have_count(0)
        page.close()
