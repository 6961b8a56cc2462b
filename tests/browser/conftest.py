"""A real server, and pages that fail their test on a console error or a request elsewhere."""

import re
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from edgewise.examples.sachs import EXAMPLE
from tests.browser.driving import LAPTOP, chromium
from tests.servers import running_server

PUBLISHED = EXAMPLE.published.model_dump(mode="json", exclude_unset=True)
# A first fit compiles its kernels.
PATIENCE_MS = 120_000
# Chromium logs every refusal by the API, which the page shows as a message.
REFUSAL = re.compile(r"Failed to load resource: the server responded with a status of 4\d\d")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    assert (files("edgewise") / "page" / "index.html").is_file(), "Run `make page` first."
    with running_server(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    # Not for the session: while Playwright runs, its event loop is in other tests' way.
    expect.set_options(timeout=PATIENCE_MS / 4)
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_page(browser, server):
    """Opens a page in a fresh context. `allowed` matches console errors that the test provokes."""
    contexts, faults = [], []

    def open_page(base_url=server.url, allowed="$^", **settings):
        context = browser.new_context(**{"base_url": base_url, "viewport": LAPTOP} | settings)
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)

        def on_console(message):
            refused = REFUSAL.match(message.text) and "/api/" in message.location["url"]
            if message.type == "error" and not refused and not re.search(allowed, message.text):
                faults.append(message.text)

        def on_request(request):
            if not request.url.startswith((f"{base_url}/", "data:", "blob:", "file:")):
                faults.append(f"A request to another host: {request.url}")

        context.on("console", on_console)
        context.on("weberror", lambda raised: faults.append(raised.error.stack))
        context.on("request", on_request)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module")
def sachs_fit(server):
    """The example's published fit. A file's tests share it, so they leave its study as it is."""
    # An unchanged example opens again, with whatever fits other tests made in it.
    while True:
        study = server.ask("POST", "/api/examples/sachs")["id"]
        server.ask("PATCH", f"/api/studies/{study}", json={"recipe": PUBLISHED})
        if not server.ask("GET", f"/api/studies/{study}/fits"):
            return server.fit(study)


@pytest.fixture(scope="module")
def sachs_glasso(server, sachs_fit):
    return server.fit(sachs_fit["study_id"], model="glasso")


@pytest.fixture(scope="session")
def chain_table():
    """A CSV file in which A - B - C - D are linked in a row, B and C negatively, and E is alone."""
    cells = np.random.default_rng(0).normal(size=(2000, 5))
    for column, slope in ((1, 0.8), (2, -0.6), (3, 0.3)):
        cells[:, column] += slope * cells[:, column - 1]

    def table(names="ABCDE"):
        return pd.DataFrame(cells, columns=list(names)).to_csv(index=False).encode()

    return table
