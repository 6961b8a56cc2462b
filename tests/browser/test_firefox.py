"""The main job in Firefox, through Mozilla's driver: Playwright needs a Firefox of its own."""

import shutil
import socket

import pytest
from marionette_driver.by import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.servers import wait_until

# A page cannot make a dropped folder, so this runs with the browser's rights.
TAKE_FOLDER = """
const folder = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
folder.initWithPath(arguments[0]);
return window.File.createFromNsIFile(folder, { existenceCheck: false }).then((file) => {
  window.wrappedJSObject.folder = file;
});
"""
DROP_FOLDER = """
const dataTransfer = new DataTransfer();
dataTransfer.items.add(window.folder);
document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""
PREFERENCES = {
    # Only a real drag would let the page list the folder.
    "dom.filesystem.pathcheck.disabled": True,
    # Keeps Firefox from calling home.
    "network.dns.disabled": True,
    "browser.download.folderList": 2,
}


class Firefox(Marionette):
    def find(self, path):
        return wait_until(lambda: self.find_elements(By.XPATH, path))[0]

    def press(self, name):
        named = f"normalize-space()='{name}' or @aria-label='{name}'"
        self.find(f"//button[not(@disabled)][{named}]").click()

    def drawn_pairs(self):
        names = self.execute_script(
            "return [...document.querySelectorAll('[data-edge]')].map(one => one.dataset.edge)"
        )
        return {"".join(sorted(name.split("|"))) for name in names}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Firefox(
        bin=shutil.which("firefox-esr") or shutil.which("firefox"),
        port=port,
        headless=True,
        startup_timeout=300,
        app_args=["--remote-allow-system-access"],
        gecko_log=str(tmp_path_factory.mktemp("firefox") / "log"),
        prefs=PREFERENCES | {"browser.download.dir": str(downloads)},
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1440, height=900)
        yield browser
    finally:
        browser.cleanup()


def test_a_dropped_folder_becomes_a_graph_a_figure_and_a_link(
    firefox, server, chain_table, downloads, tmp_path
):
    header, *rows = chain_table().splitlines(keepends=True)
    for name, part in {"ref": rows[::2], "stim": rows[1::2], ".hidden": rows}.items():
        (tmp_path / "plate" / name).mkdir(parents=True)
        (tmp_path / "plate" / name / "A1.csv").write_bytes(header + b"".join(part))
    firefox.navigate(server.url)
    firefox.find("//input[@type='file']")
    firefox.execute_script(TAKE_FOLDER, [str(tmp_path / "plate")], sandbox="system")
    firefox.execute_script(DROP_FOLDER, sandbox=None)
    firefox.find("//*[contains(., '2,000 cells and 5 markers')]")
    firefox.press("Find the network")
    assert wait_until(firefox.drawn_pairs) == {"AB", "BC", "CD"}

    firefox.press("Save Network as PNG")
    (picture,) = wait_until(lambda: [one for one in downloads.glob("*.png") if one.stat().st_size])
    assert picture.read_bytes().startswith(b"\x89PNG")

    firefox.find("//label[starts-with(., 'Strength')]/../input").send_keys(Keys.PAGE_UP * 4)
    wait_until(lambda: firefox.drawn_pairs() == {"AB", "BC"})
    firefox.press("Share")
    firefox.press("Create a link")
    firefox.navigate(firefox.find("//input[contains(@value, '/shared')]").get_property("value"))
    assert wait_until(firefox.drawn_pairs) == {"AB", "BC"}


def test_a_chosen_file_gives_a_report_that_opens_offline_with_its_charts(
    firefox, server, chain_table, tmp_path
):
    (tmp_path / "chain.csv").write_bytes(chain_table())
    firefox.navigate(server.url)
    firefox.find("//input[@type='file']").send_keys(str(tmp_path / "chain.csv"))
    firefox.press("Find the network")
    wait_until(firefox.drawn_pairs)
    fit = firefox.execute_script("return location.pathname")
    report = tmp_path / "report.html"
    report.write_bytes(server.post(f"/api{fit}/exports/html", json={}).content)
    firefox.navigate(report.as_uri())
    assert wait_until(firefox.drawn_pairs) == {"AB", "BC", "CD"}
    firefox.find("//tbody//button[contains(., 'A') and contains(., 'B')]").click()
    firefox.find("//*[contains(@class, 'js-plotly-plot')]")
