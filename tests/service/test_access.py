"""Every route against every role. A route that `RULES` does not cover fails the first test."""

import base64
import gzip
import re
import stat

import pytest

from edgewise.cli import main
from edgewise.exports.formats import FORMATS
from edgewise.service.api.app import create_app
from edgewise.service.recovery import make_code
from edgewise.service.settings import load_settings
from edgewise.service.store.database import open_database
from edgewise.service.store.tables import StudyRow
from edgewise.views.catalog import views
from tests.servers import Client, running_server, wait_until
from tests.service.conftest import LAB_KEY
from tests.service.tables import CHAIN, chain_file, new_fit, selected
from tests.service.test_backup import use

OWNER = {"owner"}
READERS = {"owner", "link"}
MEMBERS = {"owner", "colleague"}
ROLES = ("stranger", "colleague", "other link", "revoked link", "link", "owner")
EVERYONE = set(ROLES)
UNLESS_REVOKED = EVERYONE - {"revoked link"}
STUDY, FIT = "/api/studies/{study_id}", "/api/fits/{fit_id}"
RULES = {
    "GET /api/models": EVERYONE,
    "GET /api/examples": EVERYONE,
    "GET /api/health": EVERYONE,
    "GET /api/metrics": set(),
    "GET /api/session": UNLESS_REVOKED,
    "POST /api/session": UNLESS_REVOKED,
    "DELETE /api/session": MEMBERS,
    "POST /api/session/arrivals": UNLESS_REVOKED,
    "POST /api/session/transfers": MEMBERS,
    "POST /api/session/token": MEMBERS,
    "POST /api/session/recovery": MEMBERS,
    "POST /api/session/recovery/kept": MEMBERS,
    "GET /api/session/browsers": MEMBERS,
    "DELETE /api/session/browsers/{browser_id}": OWNER,
    f"PUT {STUDY}/names": OWNER,
    f"GET {FIT}/names": OWNER,
    "DELETE /api/session/token": MEMBERS,
    "POST /api/examples/{name}": MEMBERS,
    "GET /api/studies": MEMBERS,
    "POST /api/studies": MEMBERS,
    f"GET {STUDY}": OWNER,
    f"PATCH {STUDY}": OWNER,
    f"DELETE {STUDY}": OWNER,
    f"POST {STUDY}/files": OWNER,
    f"DELETE {STUDY}/files/{{file_id}}": OWNER,
    f"POST {STUDY}/inspection": OWNER,
    f"POST {STUDY}/histogram": OWNER,
    f"POST {STUDY}/density": OWNER,
    f"POST {STUDY}/map": OWNER,
    f"POST {STUDY}/edits": OWNER,
    f"POST {STUDY}/design": OWNER,
    f"POST {STUDY}/populations": OWNER,
    f"POST {STUDY}/reference": OWNER,
    f"PATCH {STUDY}/reference": OWNER,
    f"DELETE {STUDY}/reference": OWNER,
    f"GET {STUDY}/fits": OWNER,
    f"POST {STUDY}/fits": OWNER,
    f"POST {STUDY}/comparisons": OWNER,
    f"GET {FIT}": READERS,
    f"GET {FIT}/provisional": OWNER,
    f"POST {FIT}/cancel": OWNER,
    f"GET {FIT}/edges": READERS,
    f"GET {FIT}/views/*": READERS,
    f"GET {FIT}/analyses/*": READERS,
    f"POST {FIT}/analyses/*": OWNER,
    f"POST {FIT}/analyses/*/cancel": OWNER,
    f"POST {FIT}/exports/{{format}}": READERS,
    f"GET {FIT}/links": OWNER,
    f"POST {FIT}/links": OWNER,
    "DELETE /api/links/{link_id}": OWNER,
    "GET /api/shared": {"link", "other link"},
}
ROUTES = [
    f"{method.upper()} {path}"
    for path, methods in create_app().openapi()["paths"].items()
    for method in methods
]


def rule_of(route):
    return re.sub(r"/(views|analyses)/[^/]+", r"/\1/*", route)


def holder(lab, link):
    return Client(lab.url, headers={"X-Edgewise-Link": link["url"].split("#")[1]})


def share(client, fit, **body):
    return client.ask("POST", f"/api/fits/{fit['id']}/links", json=body)


class World:
    """A person's study with two fits, and someone in each role towards the first."""

    def __init__(self, lab, join_lab):
        self.owner = owner = join_lab()
        self.study = owner.upload(
            chain_file(), chain_file("more.csv", 1), ("known.csv", b"from,to\na,b\n")
        )
        self.fit, self.other = (owner.fit(self.study["id"], **new_fit()) for _ in range(2))
        self.link, revoked = share(owner, self.fit), share(owner, self.fit)
        owner.ask("DELETE", f"/api/links/{revoked['id']}")
        self.roles = {
            "stranger": Client(lab.url),
            "colleague": join_lab(),
            "other link": holder(lab, share(owner, self.other)),
            "revoked link": holder(lab, revoked),
            "link": holder(lab, self.link),
            "owner": owner,
        }


@pytest.fixture(scope="module")
def world(lab, join_lab):
    return World(lab, join_lab)


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert {rule_of(route) for route in ROUTES} == RULES.keys()


def test_no_route_hides_from_the_schema():
    included = [getattr(route, "original_router", None) for route in create_app().routes]
    routes = [route for router in filter(None, included) for route in router.routes]
    assert len(routes) == len(ROUTES)
    plain = {route.path for route in create_app().routes if hasattr(route, "path")}
    assert plain <= {"/api/openapi.json", "/shared"}


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_admits_its_roles_and_no_others(route, world, lab, join_lab):
    method, pattern = route.split()
    if method == "DELETE":
        world = World(lab, join_lab)
    path = pattern.format(
        study_id=world.study["id"],
        file_id=world.study["files"][1]["id"],
        fit_id=world.fit["id"],
        link_id=world.link["id"],
        browser_id=world.owner.ask("GET", "/api/session/browsers")[0]["id"],
        format="csv",
        name="sachs",
    )
    # A body that no route takes: those admitted get as far as a 422, and change nothing.
    body = {"json": {"no such field": 1}} if method in ("POST", "PATCH", "PUT") else {}
    statuses = {role: world.roles[role].request(method, path, **body).status_code for role in ROLES}
    admitted = {role for role, status in statuses.items() if status not in (401, 403, 404)}
    assert admitted == RULES[rule_of(route)], statuses
    assert max(statuses.values()) < 500


def test_people_see_and_reuse_only_their_own(world, join_lab):
    other = join_lab()
    assert other.ask("GET", "/api/studies") == []
    options = new_fit()
    world.owner.fit(world.owner.upload(chain_file())["id"], **options)
    assert other.submit(other.upload(chain_file())["id"], **options)["status"] == "queued"


def test_a_link_opens_its_view_and_its_companions_only(world, lab):
    link = holder(lab, share(world.owner, world.fit, view="t=0.9", companions=[world.other["id"]]))
    shared = link.ask("GET", "/api/shared")
    assert shared["view"] == "t=0.9"
    fits = [shared["fit"], *shared["companions"]]
    assert [fit["id"] for fit in fits] == [world.fit["id"], world.other["id"]]
    assert selected(link, world.other["id"]) == CHAIN
    report = f"/api/fits/{world.fit['id']}/exports/html"
    smuggled = world.roles["link"].post(report, json={"companions": [world.other["id"]]})
    assert smuggled.status_code == 404


def test_nobody_can_share_anothers_fit_as_a_companion(world, join_lab):
    other = join_lab()
    fit = other.submit(other.upload(chain_file())["id"], **new_fit())
    response = other.post(f"/api/fits/{fit['id']}/links", json={"companions": [world.fit["id"]]})
    assert response.status_code == 404


def test_a_link_tells_nothing_of_files_outside_its_result(laptop):
    study = laptop.upload(chain_file(), chain_file("Jane Roe.csv", 1))["id"]
    recipe = {"skip": ["Jane Roe.csv"], "sheet": {"Jane Roe.csv": {"donor": "Jane Roe"}}}
    fit = laptop.fit(study, **new_fit(), **recipe)
    failed = laptop.ended(f"/api/fits/{laptop.submit(study, markers=['a', 'Jane Roe'])['id']}")
    assert "Jane Roe" in failed["error"]
    assert "Jane Roe" in laptop.post(f"/api/fits/{fit['id']}/exports/json").text
    reader = holder(laptop, share(laptop, fit, companions=[failed["id"]]))
    path = f"/api/fits/{fit['id']}"
    shared = reader.ask("GET", "/api/shared")
    seen = [shared["fit"], shared["companions"][0]["error"], reader.ask("GET", path)]
    seen += [reader.get(f"/api/fits/{one['id']}/edges").text for one in (fit, failed)]
    seen += [reader.get(f"{path}/views/{name}").text for name in views()]
    seen += [reader.post(f"{path}/exports/{name}").text for name in FORMATS]
    assert reader.post(f"{path}/exports/json").status_code == 403
    seen.append(gzip.decompress(base64.b64decode(re.search(r"H4sI[\w+/=]{999,}", seen[-1])[0])))
    assert [re.findall(".{,80}Jane Roe", str(one)) for one in seen if "Jane Roe" in str(one)] == []


def test_a_link_expires(world, lab):
    lasting = share(world.owner, world.other, expires_in_days=1)
    brief = share(world.owner, world.other, expires_in_days=1e-6)
    wait_until(lambda: holder(lab, brief).get("/api/shared").status_code == 404, seconds=10)
    listed = world.owner.ask("GET", f"/api/fits/{world.other['id']}/links")
    assert lasting in listed
    assert brief not in listed


def test_on_loopback_too_a_link_has_only_its_own_rights(laptop, fit):
    link = share(laptop, fit)
    assert "text/html" in laptop.get(link["url"]).raise_for_status().headers["content-type"]
    assert holder(laptop, link).get("/api/studies").status_code == 403
    laptop.ask("DELETE", f"/api/links/{link['id']}")
    assert holder(laptop, link).get(f"/api/fits/{fit['id']}").status_code == 404


def test_a_wrong_key_opens_nothing_and_the_right_one_sets_a_guarded_cookie(lab):
    client = Client(lab.url)
    assert client.post("/api/session", json={"key": LAB_KEY + "x"}).status_code == 403
    assert not client.ask("GET", "/api/session")["can_create"]
    cookie = client.post("/api/session", json={"key": LAB_KEY}).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie


def studies_of(client):
    return {study["id"] for study in client.ask("GET", "/api/studies")}


def test_a_code_switches_a_browser_once_and_merges_nobody(lab, join_lab):
    first, shared = join_lab(), join_lab()
    own, colleagues = (client.upload(chain_file())["id"] for client in (first, shared))
    recovery = shared.ask("POST", "/api/session/recovery")
    code = {"code": first.ask("POST", "/api/session/transfers")["code"]}
    assert first.delete("/api/session").status_code == 409, "it would lose the study"
    shared.ask(
        "POST", "/api/session/arrivals", json={"code": code["code"].lower().replace("-", "")}
    )
    assert studies_of(first) == studies_of(shared) == {own}
    assert Client(lab.url).post("/api/session/arrivals", json=code).status_code == 403
    colleague = Client(lab.url)
    colleague.ask("POST", "/api/session/arrivals", json=recovery)
    assert studies_of(colleague) == {colleagues}

    other, current = first.ask("GET", "/api/session/browsers")
    assert (other["current"], current["current"]) == (False, True)
    assert colleague.delete(f"/api/session/browsers/{other['id']}").status_code == 404
    first.ask("DELETE", f"/api/session/browsers/{other['id']}")
    assert shared.get("/api/studies").status_code == 401


def test_a_new_persons_recovery_code_brings_their_studies_back(lab, join_lab):
    lost = Client(lab.url)
    code = lost.ask("POST", "/api/session", json={"key": LAB_KEY})["recovery_code"]
    study = lost.upload(chain_file())["id"]
    assert lost.ask("GET", "/api/session")["recovery_code"] is None
    again = join_lab()
    assert "recovery code" in again.get(f"/api/studies/{study}").json()["detail"]
    meanwhile = again.upload(chain_file())["id"]
    again.ask("POST", "/api/session/arrivals", json={"code": code, "bring_studies": True})
    assert studies_of(again) == {study, meanwhile}
    copied = Client(lab.url, cookies=dict(again.cookies))
    again.ask("DELETE", "/api/session")
    assert copied.get("/api/studies").status_code == 401


def test_a_browser_that_was_lost_does_not_let_the_last_one_sign_out(lab, join_lab, monkeypatch):
    study = join_lab().upload(chain_file())["id"]
    use(monkeypatch, lab.settings)
    with open_database(load_settings(lab.data_dir))() as session:
        person = session.get(StudyRow, study).owner_id
    recovered = Client(lab.url)
    recovered.ask("POST", "/api/session/arrivals", json={"code": make_code(person, lab.data_dir)})
    assert recovered.delete("/api/session").status_code == 409
    recovered.ask("POST", "/api/session/recovery")
    recovered.ask("POST", "/api/session/recovery/kept")
    recovered.ask("DELETE", "/api/session")


def test_a_script_token_works_until_it_is_replaced_or_revoked(lab, join_lab):
    browser = join_lab()

    def new_script():
        token = browser.ask("POST", "/api/session/token")["token"]
        return Client(lab.url, headers={"Authorization": f"Bearer {token}"})

    old, script = new_script(), new_script()
    assert script.upload(chain_file())["id"] == browser.ask("GET", "/api/studies")[0]["id"]
    assert old.get("/api/studies").status_code == 401
    for path in ("token", "transfers", "arrivals", "recovery"):
        assert script.post(f"/api/session/{path}").status_code == 403
    browser.ask("DELETE", "/api/session/token")
    assert script.get("/api/studies").status_code == 401


def test_no_secret_reaches_a_log(lab, world):
    link = world.link["url"].split("#")[1]
    script = world.owner.ask("POST", "/api/session/token")["token"]
    for path in ("/api/shared", f"/api/shared/{link}", f"/api/studies?token={script}"):
        world.roles["link"].get(path)
    logs = "".join(process.output() for process in lab.processes)
    assert "/api/shared" in [event["route"] for event in lab.api.events("request")]
    password = lab.settings["database_password_file"].read_text()
    for secret in (link, script, LAB_KEY, password, world.owner.cookies["edgewise_session"]):
        assert secret not in logs


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {"Host": "localhost:1"}, 200),
        ("GET", {"Host": "[::1]:1"}, 200),
        ("GET", {"Host": "rebound.example"}, 400),
        ("GET", {"Host": "127.0.0.1.rebound.example"}, 400),
        ("GET", {"X-Forwarded-For": "192.0.2.1"}, 400),
        ("GET", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("POST", {"Origin": "https://other.example"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-origin"}, 422),
    ],
)
def test_loopback_refuses_foreign_hosts_and_sites(laptop, method, headers, status):
    response = laptop.request(method, "/api/studies", headers=headers)
    assert response.status_code == status
    assert response.headers["content-security-policy"].startswith("default-src 'self'")
    assert response.headers["referrer-policy"] == "no-referrer"


def test_beyond_loopback_a_key_is_made_and_a_new_one_must_be_given_again(tmp_path):
    with running_server(tmp_path, host="0.0.0.0") as server:
        path = server.data_dir / "lab-key"
        key = path.read_text().strip()
        assert len(key) >= 22
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert server.post("/api/studies", files={"files": chain_file()}).status_code == 401
        assert not server.ask("POST", "/api/session", json={"key": key})["loopback"]
        study = server.upload(chain_file())
        assert key not in server.api.output()

        server.api.kill()
        path.unlink()
        server.start()
        assert server.ask("GET", "/api/studies")[0]["id"] == study["id"]
        assert server.post(f"/api/studies/{study['id']}/fits").status_code == 401
        assert server.post("/api/session", json={"key": key}).status_code == 403
        server.ask("POST", "/api/session", json={"key": path.read_text()})
        assert server.post(f"/api/studies/{study['id']}/fits").is_success


def test_the_administrator_gives_studies_back_even_those_made_with_no_login(tmp_path, capsys):
    with running_server(tmp_path) as server:
        study = server.upload(chain_file())
        recover = ["recover", "--data-dir", str(server.data_dir)]
        assert main(recover) == 0
        person, _, name = capsys.readouterr().out.split()
        assert name == study["name"]
        assert (main([*recover, "nobody"]), main([*recover, person])) == (1, 0)
        code = capsys.readouterr().out
        server.api.kill()
        server.settings["public_url"] = "https://edgewise.example"
        server.start()
        assert server.get("/api/studies").status_code == 401
        arrival = server.post("/api/session/arrivals", json={"code": code})
        cookie = arrival.headers["set-cookie"]
        assert "Secure" in cookie
        own = server.ask("GET", "/api/studies", headers={"Cookie": cookie.split(";")[0]})
        assert [one["id"] for one in own] == [study["id"]]
