"""Redraws the pictures in docs/images: `python -m docs.screenshots`, with the page built."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page, ViewportSize, expect

from tests.browser.driving import chromium
from tests.browser.result_page import GRAPH, button, click_edge, open_view
from tests.servers import running_server

IMAGES = Path(__file__).parent / "images"
WINDOW: ViewportSize = {"width": 1280, "height": 985}
FOUR_ACROSS: ViewportSize = {"width": 1480, "height": 772}


def capture(page: Page, name: str, part: Locator | None = None) -> None:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    unfinished = page.locator(".loading, [aria-busy=true], .chart [role=img]:empty")
    expect(unfinished).to_have_count(0, timeout=120_000)
    picture = Image.open(io.BytesIO((part or page).screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )


def follow_guide(page: Page) -> None:
    page.goto("/")
    page.get_by_role("button", name="Mixed blood").click()
    page.wait_for_url("**/fits/*")
    page.get_by_role("tablist").wait_for()
    page.wait_for_selector(GRAPH)
    click_edge(page, "pStat1", "pStat3")
    page.get_by_text("The cells behind it").wait_for()
    capture(page, "evidence")
    button(page, "Close the panel").click()

    page.set_viewport_size(FOUR_ACROSS)
    open_view(page, "Each population")
    page.locator(".small-multiples").wait_for()
    capture(page, "populations")

    page.set_viewport_size(WINDOW)
    button(page, "Save as a figure").click()
    page.get_by_label("Width").select_option("double")
    page.get_by_alt_text("The figure").wait_for()
    capture(page, "figure", page.get_by_role("dialog"))
    button(page, "Close").click()

    page.get_by_role("link", name="Set-up").click()
    cell_types = page.locator(".cell-types")
    cell_types.scroll_into_view_if_needed()
    page.get_by_role("img", name="Map of the cells").wait_for()
    capture(page, "cell-types", cell_types)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder)) as server,
        chromium() as browser,
    ):
        page = browser.new_page(base_url=server.url, viewport=WINDOW, device_scale_factor=1.25)
        page.set_default_timeout(120_000)
        follow_guide(page)


if __name__ == "__main__":
    main()
