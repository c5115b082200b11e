import time

import pytest
from fastapi.testclient import TestClient

from api import config
from api.http.access import SESSION_COOKIE, SESSION_SECONDS, new_session
from api.http.app import create_app
from tests.rig.processes import write_config

TOKEN = "a-tökén for tests"
ROUTES = ["/changes", "/changes/1", "/changes.atom", f"/bodies/{'0' * 64}", "/console", "/console/changes"]
PAYMENT = {
    "pay_to": "0x" + "11" * 20,
    "price": "$1.00",
    "network": "eip155:8453",
    "facilitator_url": "http://127.0.0.1:1",
    "public_url": "https://briefs.example",
    "rpc_url": "http://127.0.0.1:1",
}


def client_of(folder, loopback=True, **sections):
    app = create_app(config.load(write_config(folder, **sections)), loopback=loopback)
    return TestClient(app, base_url="http://127.0.0.1", follow_redirects=False)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with client_of(tmp_path_factory.mktemp("local")) as client:
        yield client


@pytest.fixture
def guarded(tmp_path):
    with client_of(tmp_path, operator={"token": TOKEN}) as client:
        yield client


def statuses(client, **headers):
    return {client.get(route, headers=headers).status_code for route in ROUTES}


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "LOCALHOST", "[::1]:8000", "127.0.0.2"])
def test_local_use_needs_no_token(local, host):
    assert statuses(local, host=host) == {200, 404}


@pytest.mark.parametrize(
    "host",
    ["briefs.example", "127.0.0.1.example", "localhost.example", "a@localhost", "0.0.0.0", "10.0.0.1", ""],
)
def test_another_host_is_refused(local, host):
    assert statuses(local, host=host) == {401}


@pytest.mark.parametrize(
    "header", ["Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via", "CF-Connecting-IP"]
)
def test_a_forwarded_request_is_refused(local, header):
    assert statuses(local, **{header: "127.0.0.1"}) == {401}


@pytest.mark.parametrize("options", [{"loopback": False}, {"payment": PAYMENT}])
def test_a_public_or_paid_service_is_closed_until_it_has_a_token(tmp_path, options):
    with client_of(tmp_path, **options) as client:
        assert statuses(client) == statuses(client, authorization="Bearer ") == {401}
        assert "operator.token" in client.get("/changes").json()["message"]
        assert "operator.token" in client.get("/console").text
        assert client.post("/console/login", data={"token": ""}).status_code == 401


def test_with_a_token_even_loopback_needs_it(guarded):
    assert statuses(guarded) == {401}
    for wrong in ("Bearer", "Bearer wrong", f"Basic {TOKEN}", TOKEN, f"Bearer {TOKEN[:-1]}"):
        assert statuses(guarded, authorization=wrong.encode()) == {401}
    assert statuses(guarded, authorization=f"bearer {TOKEN}".encode(), via="a proxy") == {200, 404}
    refusal = guarded.get("/changes")
    assert (refusal.json()["error"], refusal.headers["www-authenticate"]) == ("unauthorized", "Bearer")


def test_a_login_opens_every_operator_route_until_the_logout(guarded):
    assert guarded.post("/console/login", data={"token": "wrong"}).status_code == 401
    assert statuses(guarded) == {401}
    login = guarded.post("/console/login", data={"token": TOKEN, "after": "/console/pages?q=a"})
    assert login.headers["location"] == "/console/pages?q=a"
    cookie = login.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    assert statuses(guarded) == {200, 404}
    guarded.post("/console/logout")
    assert statuses(guarded) == {401}


def test_a_logout_ends_every_copy_of_its_cookie_in_every_process_and_no_other(guarded, tmp_path):
    other, copied = (
        f"{SESSION_COOKIE}={guarded.post('/console/login', data={'token': TOKEN}).cookies[SESSION_COOKIE]}"
        for _ in range(2)
    )
    guarded.post("/console/logout")
    with client_of(tmp_path, operator={"token": TOKEN}) as second:
        assert statuses(guarded, cookie=copied) == statuses(second, cookie=copied) == {401}
        assert statuses(second, cookie=other) == {200, 404}


def test_behind_https_the_cookie_is_secure(guarded):
    login = guarded.post("/console/login", data={"token": TOKEN}, headers={"x-forwarded-proto": "https"})
    assert "Secure" in login.headers["set-cookie"]


def test_a_login_never_leads_off_the_console(guarded):
    for after in (
        "https://other.example/console/",
        "//other.example",
        "/console.example",
        "/console/\r\nA: b",
    ):
        login = guarded.post("/console/login", data={"token": TOKEN, "after": after})
        assert login.headers["location"] == "/console"


def test_a_session_ends_with_time_and_with_the_token(guarded):
    now = time.time()
    good = new_session(TOKEN.encode(), now)
    expired, foreign = new_session(TOKEN.encode(), now - SESSION_SECONDS - 1), new_session(b"older", now)
    assert statuses(guarded, cookie=f"{SESSION_COOKIE}={good}") == {200, 404}
    for session in (expired, foreign, f"9{good}", "", "."):
        assert statuses(guarded, cookie=f"{SESSION_COOKIE}={session}") == {401}
