from playwright.sync_api import expect

from tests.service.tables import chain_file

CUT_SHORT = "(inputs) => inputs.filter((one) => one.scrollWidth > one.clientWidth + 1).length"
LEVELS = ("Untreated overnight", "Weak stimulation", "Strong stimulation")


def upload(server):
    rows = [(f"{donor}{at}.csv", level, donor) for donor in "pq" for at, level in enumerate(LEVELS)]
    sheet = "file,condition,donor\n" + "\n".join(f"{f},{c},Healthy donor {d}" for f, c, d in rows)
    files = [chain_file(row[0], seed, 100) for seed, row in enumerate(rows)]
    return f"/studies/{server.upload(*files, ('samples.csv', sheet.encode()))['id']}"


def test_labels_are_whole_and_the_page_fits_a_phone(page, server):
    page.goto(upload(server))
    expect(page.get_by_label("Condition of p0.csv")).to_have_value(LEVELS[0])
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".sample-sheet input").evaluate_all(CUT_SHORT) == 0
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_trend_follows_the_order_that_is_clicked(page, server):
    page.goto(upload(server))
    page.get_by_role("button", name="Compare conditions").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("A trend").click()
    find = dialog.get_by_role("button", name="Find what changed")
    expect(find).to_be_disabled()
    for level in LEVELS:
        dialog.get_by_role("button", name=level).click()
    expect(dialog.get_by_role("status")).to_contain_text("{}, {} and {}".format(*LEVELS))
    expect(find).to_be_enabled()
