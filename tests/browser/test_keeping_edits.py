import json
import random

import pytest
from playwright.sync_api import expect

from tests.browser.driving import download
from tests.browser.test_setup import enter, summary
from tests.service.tables import chain_file

BROKEN_CONNECTION = "net::ERR_FAILED"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


class Tab:
    """A set-up page in a browser of its own, whose requests or their answers can be lost."""

    def __init__(self, new_page, address):
        self.page, self.losing, self.uploading = new_page(allowed=BROKEN_CONNECTION), None, False
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.route("**/api/studies/*/{edits,files}", self._pass_on)
        self.page.goto(address)
        self.field = lambda label: self.page.get_by_label(label, exact=True)

    def _pass_on(self, route):
        if self.losing == "answers" and route.request.url.endswith("edits"):
            route.fetch()
        elif self.losing != "requests":
            route.continue_()
            return
        route.abort()

    def drop(self, name, content):
        self.page.evaluate(DROP, [name, content.decode()])

    def settle(self):
        self.losing, self.uploading = None, False
        expect(self.page.locator(".saving")).to_have_text("Saved")
        expect(self.page.get_by_role("progressbar")).to_have_count(0)


def delta_field(page):
    return page.locator(".options").get_by_label("δ")


@pytest.fixture
def study(server):
    return server.upload(*(chain_file(f"{name}.csv", at, 60) for at, name in enumerate("pqrs")))


def test_random_edits_in_two_tabs_end_as_the_users_made_them(new_page, server, study):
    draw = random.Random(18)
    tabs = [Tab(new_page, f"/studies/{study['id']}") for _ in range(2)]
    cells = dict.fromkeys(("p.csv", "q.csv", "r.csv", "s.csv"), 60)
    donors, names, skipped, options = {}, {}, set(), {}

    def label(tab, file, step):
        donors[file] = f"donor {step}"
        enter(tab.field(f"Donor of {file}"), donors[file])

    def skip(tab, file, step):
        skipped.symmetric_difference_update({file})
        tab.field(f"Use {file}").set_checked(file not in skipped)

    def rename(tab, column, step):
        names[column] = f"marker {step}"
        enter(tab.field(f"Name of {column}"), names[column])

    def set_delta(tab, _, step):
        options.update(model="sparse", delta=(step + 1) / 100)
        delta_field(tab.page).fill(str(options["delta"]))

    def add(tab, file, step):
        # An upload waits for the edits before it, and an outage that hits it alone would end it.
        tab.losing = tab.losing if "Not" in tab.page.locator(".saving").inner_text() else None
        cells[file], tab.uploading = 61 + step, True
        tab.drop(*chain_file(file, 10 + step, cells[file]))

    for first in range(0, 36, 12):
        # Until the tabs next look at the study, each thing is edited in one of them.
        acts = [(label, file) for file in ("p.csv", "q.csv", "r.csv")] + [(set_delta, None)]
        acts += [(skip, "q.csv"), (skip, "r.csv"), (rename, "a"), (rename, "b")]
        acts += [(add, "p.csv"), (add, f"new{first}.csv")]
        owners = {act: draw.choice(tabs) for act in acts}
        for step in range(first, first + 12):
            (act, thing), luck = draw.choice(acts), draw.random()
            tab = owners[act, thing]
            if luck < 0.4 and not tab.uploading:
                tab.losing = draw.choice(["requests", "answers"])
            act(tab, thing, step)
            if luck % 0.2 < 0.04 and not tab.uploading:
                tab.page.reload()
        for tab in tabs:
            tab.settle()

        saved = server.ask("GET", f"/api/studies/{study['id']}")
        recipe = saved["recipe"]
        assert {file: row["donor"] for file, row in recipe["sheet"].items()} == donors
        assert {key: choice["name"] for key, choice in recipe["columns"].items()} == names
        assert (set(recipe["skip"]), saved["suggested"]) == (skipped, options)
        assert sorted(file["name"] for file in saved["files"]) == sorted(cells)
        kept = sum(count for file, count in cells.items() if file not in skipped)
        for tab in tabs:
            tab.page.evaluate("dispatchEvent(new Event('focus'))")
            expect(summary(tab.page)).to_contain_text(f"{kept} cells")
            expect(delta_field(tab.page)).to_have_value(str(options.get("delta", "")))
            shown = download(tab.page, tab.page.get_by_role("button", name="Save recipe"))
            assert json.loads(shown.read_text()) == options | {"recipe": recipe}


def test_a_tab_is_told_when_another_has_set_the_same_thing(page, server, study):
    page.goto(f"/studies/{study['id']}")
    expect(page.get_by_label("Donor of p.csv")).to_be_visible()
    theirs = {"recipe": {"sheet": {"p.csv": {"donor": "theirs"}}}}
    server.ask("POST", f"/api/studies/{study['id']}/edits", json={"before": {}, "after": theirs})
    enter(page.get_by_label("Donor of p.csv"), "mine")
    expect(page.get_by_role("alert")).to_contain_text("another tab")
    expect(page.get_by_label("Donor of p.csv")).to_have_value("theirs")


def test_filters_files_and_ranges_follow_edits_and_nothing_moves(page, study):
    page.goto(f"/studies/{study['id']}")
    page.get_by_role("complementary").get_by_role("combobox").select_option(label="q")
    enter(page.get_by_label("Condition of q.csv"), "treated")
    page.get_by_role("button", name="Remove the filter condition: treated").click()

    page.get_by_role("button", name="Remove s.csv").click()
    expect(summary(page)).to_contain_text("180 cells")
    page.get_by_role("button", name="Put back s.csv").click()
    expect(summary(page)).to_contain_text("240 cells")

    page.get_by_text("Gate on a histogram").click()
    low, high = (page.get_by_label(name, exact=True) for name in ("From", "To"))
    enter(high, "0")
    enter(low, "1e9")
    expect(high).to_have_value("")
    # The error takes whole cards away, and its remedy brings them back.
    low.hover()
    find = page.get_by_role("button", name="Find the network")
    expect(find).to_be_disabled()
    places = low.bounding_box()["y"], find.bounding_box()["y"]
    enter(low, "-1e9")
    expect(summary(page)).to_contain_text("240 cells")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert (low.bounding_box()["y"], find.bounding_box()["y"]) == pytest.approx(places, abs=1.5)


def test_drops_during_the_first_upload_join_the_study(page):
    page.goto("/")
    expect(page.get_by_text("Drop your files")).to_be_visible()
    drops = [(name, content.decode()) for name, content in map(chain_file, "pq", (1, 2))]
    drops.append(("mine.json", json.dumps({"delta": 0.2, "recipe": {"ignore": ["d"]}})))
    page.evaluate(f"(drops) => drops.forEach({DROP})", drops)
    expect(summary(page)).to_contain_text("1,200 cells and 3 markers")
    expect(delta_field(page)).to_have_value("0.2")
