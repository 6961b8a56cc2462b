import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.instrument import acquire
from edgewise.study.study import open_study
from tests.browser.driving import assert_accessible
from tests.browser.test_setup import summary
from tests.servers import wait_until


@pytest.fixture
def study(page, server, tmp_path):
    acquire("flow", ("dead cells", "doublets"), tmp_path, seed=1, count=1500)
    study = server.upload(*sorted(tmp_path.iterdir()))
    page.goto(f"/studies/{study['id']}")
    expect(page.locator("[data-gate=dead] .outline")).to_be_visible()
    return study


def saved_gates(server, study):
    return wait_until(
        lambda: server.ask("GET", f"/api/studies/{study['id']}")["recipe"]["polygons"]
    )


def test_a_gate_is_moved_for_one_sample_and_cleaning_is_undone(page, server, study):
    assert_accessible(page)
    dead = page.locator("[data-gate=dead]")
    before = dead.locator("figcaption .number").inner_text()
    dead.evaluate("figure => figure.scrollIntoView({block: 'center'})")
    dead.locator("circle").first.hover()
    corner = dead.locator("circle").first.bounding_box()
    x, y = corner["x"] + 80, corner["y"] + corner["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 10, y + 100, steps=3)
    page.mouse.up()
    expect(dead.locator("figcaption .number")).not_to_have_text(before)
    (moved,) = saved_gates(server, study)
    assert (moved["name"], moved["sample"]) == ("dead", "tube_1")
    page.get_by_role("button", name="Keep every event").click()
    expect(summary(page)).to_contain_text("3,000 cells")


def test_a_drawn_polygon_keeps_the_cells_inside(page, server, study, tmp_path):
    page.get_by_role("button", name="Keep every event").click()
    expect(summary(page)).to_contain_text("3,000 cells")
    page.get_by_role("button", name="Draw a gate").click()
    page.get_by_label("Across").select_option("FSC-A")
    page.locator(".drawing select").last.select_option("SSC-A")
    page.get_by_text("Polygon", exact=True).click()
    expect(page.locator(".drawing title")).to_have_text("SSC-A against FSC-A")
    plot = page.locator(".sketch")
    size = plot.bounding_box()["width"]
    for x, y in [(0.05, 0.95), (0.6, 0.95), (0.05, 0.4), (0.05, 0.95)]:
        plot.click(position={"x": x * size, "y": y * size})
    (gate,) = saved_gates(server, study)
    (left, bottom), (right, _), (_, top) = gate["vertices"]
    x, y = np.concatenate([table.numbers([1, 3]) for table in open_study(tmp_path).tables]).T
    inside = (x > left) & (y > bottom)
    inside &= (x - left) / (right - left) + (y - bottom) / (top - bottom) < 1
    assert 300 < inside.sum() < 2700
    expect(summary(page)).to_contain_text(f"{inside.sum():,} cells")
