import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.exports.formats import FORMATS
from edgewise.views.catalog import analyses, views
from tests.service.tables import CHAIN, chain_file, chain_frame, new_fit, selected


def test_http_gives_the_edges_that_python_gives(laptop, fit):
    edges = laptop.ask("GET", f"/api/fits/{fit['id']}/edges", params={"delta": 0.3})["edges"]
    network = edgewise.fit(chain_frame(), model="sparse", transform="none", **fit["options"])
    pd.testing.assert_frame_equal(pd.DataFrame(edges), network.edges(0.3), check_dtype=False)
    assert selected(laptop, fit["id"], headers={"Accept-Encoding": "identity"}) == CHAIN


def test_a_model_without_probabilities_gives_null(laptop, study):
    fit = laptop.fit(study["id"], model="glasso", transform="none")
    assert laptop.ask("GET", f"/api/fits/{fit['id']}/edges")["edges"][0]["probability"] is None


def test_with_no_model_named_the_fit_says_which_ran(laptop, study):
    assert laptop.fit(study["id"], transform="none")["model"] == "sparse"


def test_another_fit_with_the_same_recipe_reads_no_cell(laptop):
    study = laptop.upload(chain_file(seed=77))["id"]
    laptop.fit(study, **new_fit())
    cache = [path for path in (laptop.data_dir / "studies" / study).rglob("*") if path.is_file()]
    (cells,) = [path for path in cache if path.stat().st_size == 600 * 4 * 8]
    cells.write_bytes(bytes(600 * 4 * 8))
    assert selected(laptop, laptop.fit(study, **new_fit())["id"]) == CHAIN


def test_a_reference_uploaded_later_chooses_the_genes(laptop):
    genes = pd.DataFrame(np.random.default_rng(0).normal(8, size=(300, 40))).add_prefix("array")
    table = genes.rename(index="g{}".format).to_csv(index_label="gene").encode()
    study = laptop.upload(("genes.csv", table))["id"]
    for size in (5, 7):
        lines = "".join(f"g0,g{number}\n" for number in range(1, size))
        reference = {"files": ("known.csv", f"from,to\n{lines}".encode())}
        laptop.ask("POST", f"/api/studies/{study}/reference", files=reference)
        fit = laptop.fit(study, model="glasso", reference_only=True)
        assert len(laptop.ask("GET", f"/api/fits/{fit['id']}/edges")["markers"]) == size


def test_simultaneous_requests_for_one_fit_make_one_job(laptop, study):
    options = new_fit()
    with ThreadPoolExecutor(8) as pool:
        fits = list(pool.map(lambda _: laptop.submit(study["id"], **options), range(8)))
    assert len({fit["id"] for fit in fits}) == 1
    assert len(laptop.ask("GET", f"/api/studies/{study['id']}/fits")) == 1


def test_the_cache_spans_a_persons_studies_and_outlives_the_first(laptop, study):
    options = new_fit()
    first = laptop.fit(study["id"], **options)
    assert laptop.submit(study["id"], **options) == first
    twin = laptop.submit(laptop.upload(chain_file())["id"], **options)
    assert twin["status"] == "done"
    laptop.ask("DELETE", f"/api/studies/{study['id']}")
    assert selected(laptop, twin["id"]) == CHAIN
    assert laptop.submit(laptop.upload(chain_file(seed=9))["id"], **options)["status"] == "queued"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"model": "lasso"}, "glasso"),
        ({"sede": 3}, '"seed"'),
        ({"delta": 2}, "delta"),
        ({"model": 3}, "model"),
        ({"recipe": "log"}, "recipe"),
        ([], "body"),
    ],
)
def test_a_bad_option_is_refused_at_once(laptop, fit, body, words):
    response = laptop.post(f"/api/studies/{fit['study_id']}/fits", json=body)
    assert response.status_code == 422
    assert words in response.json()["detail"]


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
def test_json_needs_no_header(laptop, study, headers):
    path = f"/api/studies/{study['id']}/fits"
    sent = laptop.ask("POST", path, content='{"model": "glasso"}', headers=headers)
    assert sent["model"] == "glasso"
    for body in ("model=glasso", r'{"skip": ["\ud800"]}'):
        assert "not valid JSON" in laptop.post(path, content=body, headers=headers).json()["detail"]


def test_a_stuck_export_holds_up_no_other_answer(laptop, fit):
    path = f"/api/fits/{fit['id']}"
    laptop.ask("GET", f"{path}/edges")
    children = laptop.api.popen.children()
    with ThreadPoolExecutor(1) as pool:
        try:
            for child in children:
                child.suspend()
            export = pool.submit(laptop.post, f"{path}/exports/csv")
            assert selected(laptop, fit["id"]) == CHAIN
            assert not export.done()
        finally:
            for child in children:
                child.resume()
        assert export.result().is_success


def test_a_failed_fit_gives_its_reason_and_is_not_cached(laptop, study):
    options = new_fit() | {"markers": ["a", "zeta"]}
    failed = laptop.ended(f"/api/fits/{laptop.submit(study['id'], **options)['id']}")
    assert failed["status"] == "failed"
    assert "zeta" in failed["error"]
    response = laptop.get(f"/api/fits/{failed['id']}/edges")
    assert (response.status_code, response.json()["detail"]) == (409, failed["error"])
    assert laptop.submit(study["id"], **options)["id"] != failed["id"]


def test_cancelling_leaves_a_finished_fit_alone(laptop, fit):
    assert laptop.ask("POST", f"/api/fits/{fit['id']}/cancel")["status"] == "done"


def test_every_view_and_analysis_has_a_route(laptop):
    paths = laptop.ask("GET", "/api/openapi.json")["paths"]
    wanted = [f"views/{name}" for name in views()] + [f"analyses/{name}" for name in analyses()]
    assert {f"/api/fits/{{fit_id}}/{path}" for path in wanted} <= paths.keys()


def test_an_export_matches_the_screen_and_keeps_the_name_out_of_the_header(laptop, study):
    laptop.ask("PATCH", f"/api/studies/{study['id']}", json={"name": 'µ"; x=/y'})
    fit = laptop.fit(study["id"], **new_fit())
    response = laptop.post(f"/api/fits/{fit['id']}/exports/csv", json={"delta": 0.95})
    assert not pd.read_csv(io.BytesIO(response.content))["selected"].any()
    assert response.headers["content-disposition"] == (
        "attachment; filename*=UTF-8''%C2%B5%22%3B%20x%3D%2Fy%20sparse.csv"
    )


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_downloads(laptop, fit, name):
    response = laptop.post(f"/api/fits/{fit['id']}/exports/{name}")
    assert response.status_code == 200, response.text
    assert response.headers["content-type"].startswith(FORMATS[name].media_type)


def test_no_answer_holds_a_single_cell(laptop, fit):
    study, path = f"/api/studies/{fit['study_id']}", f"/api/fits/{fit['id']}"
    text = "".join(
        [laptop.get(study).text, laptop.post(f"{study}/inspection").text]
        + [laptop.get(f"{path}/views/{name}").text for name in views()]
    )
    cells = chain_frame().to_numpy().ravel()
    # Extremes and quantiles may coincide with a cell's value.
    assert sum(str(value) in text for value in cells) < len(cells) / 50
