"""Each feature through every interface, at its usual size and at ten times that.

The Python call in a warm process is the baseline for the others.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Locator

import edgewise
from benchmarks.harness import timed
from benchmarks.processes import EDGEWISE, cost_of
from edgewise.exports.formats import FORMATS
from edgewise.results.kinds import WithPosterior
from edgewise.simulation.donors import simulate_donors
from edgewise.simulation.graphs import simulate_network
from tests.browser.driving import LAPTOP, chromium, download
from tests.servers import Server, running_server, wait_until

SEED = 2027
MARKERS, DONORS, CELLS_A_SAMPLE = 14, 6, 2_000
GENES, PROFILES = 200, 120
GROWTH = 10
CELL_MODELS = (
    "sparse",
    "dense",
    "neighbourhood",
    "horseshoe",
    "student",
    "cholesky",
    "glasso",
    "causal",
)
GENE_MODELS = ("nodewise", "hill-climb", "glasso", "hub-glasso", "scale-free-glasso")
SEEDS = count(2)


def write_cells(folder: Path, times: int) -> Path:
    truth = simulate_network("random", MARKERS, SEED)
    size = times * CELLS_A_SAMPLE
    table = simulate_donors({"rest": truth, "active": truth}, DONORS, SEED, cells=(size, size + 1))
    markers = list(truth.markers)
    table[markers] = np.exp(6 + table[markers]).round(2)
    table.to_csv(path := folder / f"cells{times}.csv", index=False)
    return path


def write_genes(folder: Path, times: int) -> Path:
    rng, genes = np.random.default_rng(SEED), times * GENES
    levels = rng.normal(size=(genes, PROFILES))
    for gene in range(1, genes):
        levels[gene] = 0.7 * levels[gene] + 0.7 * levels[rng.integers(gene)]
    names = pd.Index([f"gene{number}" for number in range(genes)], name="gene")
    table = pd.DataFrame(8 + levels, names).add_prefix("array").round(3)
    table.to_csv(path := folder / f"genes{times}.csv")
    return path


@dataclass
class Upload:
    server: Server
    path: Path

    def __post_init__(self) -> None:
        self.upload_seconds, study = timed(lambda: self.server.upload(self.path))
        self.id = study["id"]

    def inspect(self) -> list[str]:
        route = f"/api/studies/{self.id}/inspection"
        return [
            _milliseconds(lambda: edgewise.inspect(self.path)),
            f"{1000 * self.upload_seconds:.0f} + "
            + _milliseconds(lambda: self.server.ask("POST", route), repeats=1),
            str(cost_of(*EDGEWISE, "inspect", self.path)),
        ]

    def fit(self, model: str, repeats: int = 2, **options: Any) -> list[str]:
        def over_http() -> None:
            # A new seed, or the server would answer from its cache.
            fit = self.server.fit(self.id, model=model, seed=next(SEEDS), **options)
            self.server.get(f"/api/fits/{fit['id']}/edges").raise_for_status()

        flags = [part for name, values in options.items() for part in (f"--{name}", *values)]
        return [
            _milliseconds(lambda: edgewise.fit(self.path, model, **options).edges(), repeats),
            _milliseconds(over_http, repeats),
            str(cost_of(*EDGEWISE, "fit", self.path, "--model", model, *flags)),
        ]

    def results(self) -> dict[str, list[str]]:
        network, route = edgewise.fit(self.path), f"/api/fits/{self.server.fit(self.id)['id']}"
        rows = {}
        for view in ("graph", "edge"):
            names = iter(network.markers[1:])

            def question(view: str = view, names: Any = names) -> dict[str, str]:
                return (
                    {"source": network.markers[0], "target": next(names)} if view == "edge" else {}
                )

            rows[f"`{view}` view"] = [
                _milliseconds(lambda view=view: edgewise.view(network, view, **question())),
                _milliseconds(
                    lambda view=view: self.server.ask(
                        "GET", f"{route}/views/{view}", params=question()
                    )
                ),
                "",
            ]
        for name in FORMATS:
            if name == "nc" and not isinstance(network.estimate, WithPosterior):
                continue
            out = self.path.with_name(f"export.{name}")
            export = f"{route}/exports/{name}"
            rows[f"export `{name}`"] = [
                _milliseconds(lambda out=out: edgewise.export(network, out)),
                _milliseconds(lambda export=export: self.server.post(export).raise_for_status()),
                str(cost_of(*EDGEWISE, "fit", self.path, "--out", out)),
            ]
        return rows


def _milliseconds(work: Callable[[], object], repeats: int = 2) -> str:
    return f"{1000 * timed(work, repeats)[0]:,.0f}"


def _row(job: str, usual: list[str], large: list[str]) -> None:
    cells = [f"{a} → {b}" if a else "" for a, b in zip(usual, large, strict=True)]
    print(f"| {job} | {' | '.join(cells)} |", flush=True)


def journey(browser: Browser, server: Server, path: Path) -> dict[str, list[str]]:
    """A user's steps on the page, each from the click until its outcome is there."""
    # Or the fits would come from the cache.
    for study in server.ask("GET", "/api/studies"):
        server.ask("DELETE", f"/api/studies/{study['id']}")
    page, reader = (browser.new_page(base_url=server.url, viewport=LAPTOP) for _ in range(2))
    drawn, rows = "[data-main-view] :is([data-marker], canvas)", {}

    def step(job: str, act: Callable[[], object], outcome: Locator) -> None:
        # Playwright's own waiting looks only every half second.
        rows[job] = [
            _milliseconds(lambda: (act(), wait_until(outcome.count, pause=0.01)), repeats=1)
        ]

    def button(name: str) -> Locator:
        return page.get_by_role("button", name=name, exact=True)

    page.goto("/", wait_until="networkidle")
    chooser, find = page.get_by_label("Choose files"), button("Find the network")
    step(
        "drop to set-up page",
        lambda: chooser.set_input_files(path),
        find.and_(page.locator(":enabled")),
    )
    setup = page.url
    step("click to network", find.click, page.locator(drawn))
    edge = page.locator(".edge-table tbody button").first
    step("first edge click, with Plotly", edge.click, page.locator(".inspector .js-plotly-plot"))
    button("Export").click()
    as_csv = page.get_by_role("button", name="CSV")
    rows["export `csv`"] = [_milliseconds(lambda: download(page, as_csv), repeats=1)]
    fit_id = urlsplit(page.url).path.rpartition("/")[2]
    link = server.ask("POST", f"/api/fits/{fit_id}/links")["url"]
    step("open a link", lambda: reader.goto(link), reader.locator(drawn))
    page.goto(setup)
    find.and_(page.locator(":enabled")).wait_for()
    if button("Compare conditions").count():
        button("Compare conditions").click()
        start = page.get_by_role("dialog").locator("button[type=submit], button.primary").last
        step("click to comparison", start.click, page.locator(drawn))
    page.close()
    reader.close()
    return rows


def measure(
    browser: Browser, title: str, uploads: list[Upload], models: dict[str, dict[str, Any]]
) -> None:
    print(f"\n| {title} | Python, ms | HTTP, ms | Command line |\n|---|---|---|---|")
    _row("upload + inspect", *(upload.inspect() for upload in uploads))
    for model, options in models.items():
        _row(f"`{model}`", *(upload.fit(model, **options) for upload in uploads))
    usual, large = (upload.results() for upload in uploads)
    for job in usual:
        _row(job, usual[job], large[job])
    print(f"\n| {title} | Page, ms |\n|---|---|")
    usual, large = (journey(browser, upload.server, upload.path) for upload in uploads)
    for job in usual:
        _row(job, usual[job], large[job])


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        running_server(Path(name, "server")) as server,
        chromium() as browser,
    ):
        folder, cells = Path(name), 2 * DONORS * CELLS_A_SAMPLE
        # The server's first job waits for its worker to start.
        server.fit(server.ask("POST", "/api/examples/sachs")["id"])
        measure(
            browser,
            f"{cells:,} → {GROWTH * cells:,} cells",
            [Upload(server, write_cells(folder, times)) for times in (1, GROWTH)],
            {model: {} for model in CELL_MODELS} | {"compare": {"between": ["rest", "active"]}},
        )
        measure(
            browser,
            f"{GENES:,} → {GROWTH * GENES:,} genes",
            [Upload(server, write_genes(folder, times)) for times in (1, GROWTH)],
            {model: {} for model in GENE_MODELS},
        )


if __name__ == "__main__":
    main()
