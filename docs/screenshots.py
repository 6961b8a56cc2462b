"""Redraws the pictures in docs/images: `python -m docs.screenshots`, with the page built."""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Locator, Page, expect

from edgewise.simulation.graphs import simulate_network
from tests.browser.driving import chromium
from tests.browser.result_page import GRAPH, button, click_edge, open_view
from tests.reading.fcs_writer import write_fcs
from tests.servers import running_server

IMAGES = Path(__file__).parent / "images"
WINDOW = {"width": 1280, "height": 860}
PANEL = {
    "FITC-A": "pERK",
    "PE-A": "pAKT",
    "PerCP-A": "pS6",
    "PE-Cy7-A": "pSTAT3",
    "APC-A": "pSTAT5",
    "APC-Cy7-A": "pp38",
    "BV421-A": "pNFkB",
    "BV510-A": "pZAP70",
}
CELLS = 5000


def simulate_files(folder: Path) -> list[Path]:
    """Four donors' flow cytometry files, with cell size and spillover on top of a known network."""
    truth = simulate_network("scale-free", len(PANEL), seed=2)
    spillover = np.eye(len(PANEL)) + 0.12 * np.eye(len(PANEL), k=1)
    rng = np.random.default_rng(1)
    paths = [folder / f"simulated_donor{donor}.fcs" for donor in range(1, 5)]
    for seed, path in enumerate(paths):
        size = rng.normal(0, 0.2, (CELLS, 1))
        levels = rng.normal(7, 0.2, len(PANEL)) + 0.5 * truth.draw(CELLS, seed) + size
        scatter = 60_000 * np.exp(size + rng.normal(0, 0.03, (CELLS, 2)))
        write_fcs(
            path,
            np.column_stack([np.arange(CELLS), scatter, np.exp(levels) @ spillover]),
            ["Time", "FSC-A", "SSC-A", *PANEL],
            markers=["", "", "", *PANEL.values()],
            spillover=(list(PANEL), spillover),
        )
    return paths


def capture(page: Page, name: str, part: Locator | None = None) -> None:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    expect(page.locator(".loading, .chart [role=img]:empty")).to_have_count(0, timeout=60_000)
    picture = Image.open(io.BytesIO((part or page).screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )


def follow_guide(page: Page, files: list[Path]) -> None:
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(files)
    button(page, "Find the network").wait_for()
    capture(page, "setup")

    page.goto("/")
    page.get_by_role("button", name="T-cell signalling").click()
    page.wait_for_selector(GRAPH)
    capture(page, "network")
    click_edge(page, "pkc", "jnk")
    page.get_by_text("The cells behind it").wait_for()
    capture(page, "evidence")
    button(page, "Close the panel").click()

    button(page, "Try another model").click()
    page.get_by_text("Other methods").click()
    page.get_by_role("radio", name="Graphical lasso").check()
    button(page, "Find the network").click()
    page.get_by_role("slider", name="How strict").wait_for()
    open_view(page, "Side by side")
    page.get_by_text("Where they disagree").wait_for()
    capture(page, "side-by-side", page.locator(".columns"))

    page.get_by_label("Open another fit").select_option(label="Sparse network")
    page.get_by_role("slider", name="How sure").wait_for()
    button(page, "Export").click()
    page.get_by_role("textbox", name="Methods text").wait_for()
    capture(page, "export", page.get_by_role("dialog"))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder)) as server,
        chromium() as browser,
    ):
        page = browser.new_page(base_url=server.url, viewport=WINDOW, device_scale_factor=1.25)
        page.set_default_timeout(120_000)
        follow_guide(page, simulate_files(Path(folder)))


if __name__ == "__main__":
    main()
