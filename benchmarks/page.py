"""How quickly the page answers: redraws, the first graph, and what a shared link loads."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page

from benchmarks.harness import report
from edgewise.examples import all_examples
from edgewise.simulation.graphs import simulate_network
from tests.browser.driving import LAPTOP, chromium
from tests.servers import Server, running_server

MARKERS = 60
FRAME_MS = 16
LINK_KILOBYTES = 300

# Each change is made as a frame begins. A message posted then arrives once that frame has been
# laid out and painted, so the time covers script, style, layout and paint, but not rasterising.
TIME_CHANGES = """async ([selector, values]) => {
  const targets = [...document.querySelectorAll(selector)];
  const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
  const drawing = () => document.querySelector("[data-main-view] .graph > svg").innerHTML;
  const times = [];
  for (const value of values) {
    const before = drawing();
    await new Promise((resolve) => setTimeout(resolve, 50));
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    if (targets[0].type === "range") {
      setValue.call(targets[0], value);
      targets[0].dispatchEvent(new Event("input", { bubbles: true }));
    } else {
      targets[value].dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
    await new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
    times.push(performance.now() - start);
    if (drawing() === before) throw new Error(`${selector} at ${value} missed its frame`);
  }
  return times;
}"""


def new_page(browser: Browser, server: Server) -> Page:
    return browser.new_context(base_url=server.url, viewport=LAPTOP).new_page()


def time_redraws(page: Page, job: str, selector: str, values: list[float]) -> None:
    times = page.evaluate(TIME_CHANGES, [selector, values])
    median, slow = np.percentile(times, [50, 95])
    report(
        f"Page: {job}, {MARKERS} markers",
        f"median {median:.1f} ms, 95th percentile {slow:.1f} ms",
        f"{FRAME_MS} ms",
        slow <= FRAME_MS,
    )


def redraws(browser: Browser, server: Server) -> None:
    truth = simulate_network("random", MARKERS, seed=1)
    cells = pd.DataFrame(truth.draw(1000, seed=1), columns=truth.markers)
    study = server.upload(("cells.csv", cells.to_csv(index=False).encode()))
    fit = server.fit(study["id"], transform="none", robust=False)
    page = new_page(browser, server)
    sure, strength = (f".slider:nth-child({position}) input" for position in (1, 2))

    def show(query: str) -> int:
        page.goto(f"/fits/{fit['id']}?{query}", wait_until="networkidle")
        page.wait_for_selector("[data-marker]")
        return page.locator("[data-edge]").count()

    edges = show("")
    time_redraws(page, f"strength slider from {edges} edges", strength, [*range(41)])
    show("")
    time_redraws(page, "probability slider", sure, [step / 100 for step in range(99, 0, -2)])
    show(f"pick={truth.markers[-1]}")
    page.wait_for_selector(".js-plotly-plot")
    time_redraws(page, "selecting a marker", "[data-marker]", [*range(40)])
    time_redraws(page, "selecting an edge", ".edge-table tbody button", [0, 1, 2] * 10)
    edges = show("threshold=0&delta=0")
    time_redraws(page, f"strength slider from {edges:,} edges", strength, [*range(1, 21)])
    page.context.close()


def click_to_graph(browser: Browser, server: Server) -> None:
    """On a warm server, with the example not yet opened: reading, fitting and drawing."""
    title = next(example.title for example in all_examples() if example.name == "sachs")
    times = []
    for _ in range(4):
        for study in server.ask("GET", "/api/studies"):
            server.ask("DELETE", f"/api/studies/{study['id']}")
        page = new_page(browser, server)
        page.goto("/", wait_until="networkidle")
        start = time.perf_counter()
        page.get_by_role("button", name=title).click()
        page.wait_for_selector("[data-edge]", state="attached")
        times.append(time.perf_counter() - start)
        page.context.close()
    seconds = float(np.median(times[1:]))
    report("Page: Sachs example, click to graph", f"{seconds:.2f} s", "about 1 s", seconds < 1.25)


def shared_link(browser: Browser, server: Server) -> None:
    study = server.ask("POST", "/api/examples/sachs")
    fit = server.fit(study["id"], **study["suggested"])
    link = server.ask("POST", f"/api/fits/{fit['id']}/links")
    page = new_page(browser, server)
    scripts = []
    page.on("request", lambda asked: asked.resource_type == "script" and scripts.append(asked.url))
    start = time.perf_counter()
    page.goto(link["url"])
    page.wait_for_selector("[data-edge]", state="attached")
    seconds = time.perf_counter() - start
    # Level 3 is the server's own.
    size = sum(len(gzip.compress(server.get(url).content, 3)) for url in scripts) / 1000
    report(
        "Page: a shared link's graph, cold cache",
        f"{seconds:.2f} s, from {size:.0f} kB of compressed script",
        f"under {LINK_KILOBYTES} kB",
        size < LINK_KILOBYTES,
    )
    page.context.close()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder)) as server,
        chromium() as browser,
    ):
        redraws(browser, server)
        click_to_graph(browser, server)
        shared_link(browser, server)


if __name__ == "__main__":
    main()
