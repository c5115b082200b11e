"""What every route shares: the shape of errors, the limits, and the pages about the service."""

import asyncio
from contextlib import contextmanager

import httpx2
import pytest
from fastapi import Request
from fastapi.testclient import TestClient

from api.config import load
from api.config.settings import LimitSettings
from api.http.app import create_app
from api.http.limits import DEFAULT_RATE, Allowances, Limits
from tests.rig.processes import write_config

REFUSED = "/brief?q=USDC price"


@contextmanager
def client_of(folder, **sections):
    app = create_app(load(write_config(folder, **sections)))

    @app.post("/length")
    async def length(request: Request) -> int:
        return len(await request.body())

    @app.get("/bug")
    async def bug() -> None:
        raise KeyError("an internal detail")

    with TestClient(app, base_url="http://127.0.0.1", raise_server_exceptions=False) as client:
        yield client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    sources = [
        {"name": name, "publisher": f"{name}.example", "official": official, "start": ["http://127.0.0.1:1/"]}
        for name, official in (("spec", True), ("blog", False))
    ]
    sections = {"operator": {"contact": "desk@briefs.example"}, "limits": {"request_bytes": 2000}}
    with client_of(tmp_path_factory.mktemp("app"), sources=sources, **sections) as opened:
        yield opened


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "/nothing", 404, "not_found"),
        ("DELETE", "/health", 405, "method_not_allowed"),
        ("GET", "/changes/abc", 422, "invalid_request"),
        ("GET", "/bug", 500, "internal_error"),
        ("POST", "/brief", 405, "method_not_allowed"),
        ("GET", "/brief", 400, "invalid_q"),
        ("GET", "/brief?q=" + "a" * 501, 400, "invalid_q"),
        ("GET", "/brief?q=gas on Base&type=gas", 400, "invalid_type"),
        ("GET", REFUSED, 422, "question_type_not_supported"),
        ("GET", "/brief?q=gas on Base", 422, "brief_not_verified"),
        ("GET", "/brief?q=x402 upto scheme", 422, "brief_not_verified"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_has_one_shape(client, method, path, status, code):
    reply = client.request(method, path)
    assert (reply.status_code, reply.json()["error"]) == (status, code)
    assert reply.json()["message"].endswith(".")
    assert reply.json().get("charged") is (False if path.startswith("/brief") else None)
    assert "internal detail" not in reply.text


def test_a_refused_question_is_not_stored(client):
    assert client.get("/brief", params={"q": "What is Zebedee's home address?"}).status_code == 422
    assert client.get("/brief", params={"q": "x402 Quagga header"}).json()["brief"]["status"] == "fail"
    stored = "".join(client.app.state.service.store.db.conn.iterdump())
    assert "Quagga" in stored
    assert "Zebedee" not in stored


def test_the_contract_names_the_configured_publishers_and_contact(client):
    official, independent = client.get("/contracts/brief-verified").text.split("## Independent publishers")
    assert "- spec.example" in official
    assert "desk@briefs.example" in official
    assert "blog.example" not in official
    assert "- blog.example" in independent


def test_health_and_the_guide(client):
    assert client.get("/health").json() == {"status": "ok"}
    guide = client.get("/llms.txt").text
    assert "Briefs are free here" in guide
    for path in ("/contracts/brief-verified", "/premium-terms", "/openapi.json"):
        assert f"({path})" in guide
        assert client.get(path).status_code == 200


def test_a_body_over_the_limit_is_refused_whether_or_not_it_declares_its_length(client):
    assert client.post("/length", content=b"x" * 2000).json() == 2000
    for content in (b"x" * 2001, iter([b"x" * 1500] * 2)):
        reply = client.post("/length", content=content)
        assert (reply.status_code, reply.json()["error"]) == (413, "request_too_large")


def test_a_configured_rate_applies_to_each_client_and_spares_health(tmp_path):
    with client_of(tmp_path, limits={"requests_per_minute": 1}) as client:

        def status_from(address):
            return TestClient(client.app, client=(address, 1)).get("/llms.txt").status_code

        assert client.get(REFUSED).status_code == 422
        reply = client.get(REFUSED)
        assert (reply.status_code, reply.json()["error"], reply.json()["charged"]) == (
            429,
            "rate_limited",
            False,
        )
        assert 0 < int(reply.headers["Retry-After"]) <= 60
        assert client.get("/health").status_code == 200
        addresses = ("192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")
        assert list(map(status_from, addresses)) == [200, 429, 200, 429, 200]


@pytest.mark.parametrize(
    ("sections", "headers", "limited"),
    [
        ({}, {}, False),
        ({}, {"X-Forwarded-For": "192.0.2.1"}, True),
        ({"operator": {"token": "a token"}}, {}, True),
        ({"operator": {"token": "a token"}, "limits": {"requests_per_minute": 0}}, {}, False),
    ],
)
def test_the_default_rate_is_off_for_local_use_only(tmp_path, monkeypatch, sections, headers, limited):
    monkeypatch.setattr("api.http.limits.DEFAULT_RATE", 1)
    with client_of(tmp_path, **sections) as client:
        statuses = [client.get("/llms.txt", headers=headers).status_code for _ in range(2)]
    assert statuses == [200, 429 if limited else 200]


def test_an_allowance_refills_and_old_clients_are_forgotten():
    allowances = Allowances(DEFAULT_RATE, max_clients=2)
    assert not any(allowances.take("a", 0) for _ in range(DEFAULT_RATE))
    wait = allowances.take("a", 0)
    assert wait == pytest.approx(60 / DEFAULT_RATE)
    assert allowances.take("a", wait * 1.01) == 0 < allowances.take("a", wait * 1.01)
    allowances.take("b", wait)
    allowances.take("c", wait)
    assert allowances.take("a", wait * 1.01) == 0


@pytest.mark.anyio
async def test_briefs_over_the_cap_are_turned_away_and_a_crash_frees_its_place():
    entered, finish = asyncio.Event(), asyncio.Event()

    async def app(scope, receive, send):
        if scope["query_string"] == b"slow":
            entered.set()
            await finish.wait()
            raise RuntimeError
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body"})

    transport = httpx2.ASGITransport(Limits(app, LimitSettings(briefs_in_flight=1, requests_per_minute=0)))
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
        slow = asyncio.create_task(client.get("/brief?slow"))
        await entered.wait()
        reply = await client.get("/brief")
        assert (reply.status_code, reply.json()["error"], reply.json()["charged"]) == (
            503,
            "overloaded",
            False,
        )
        assert reply.headers["Retry-After"] == "1"
        assert (await client.get("/health")).status_code == 200
        finish.set()
        with pytest.raises(RuntimeError):
            await slow
        assert (await client.get("/brief")).status_code == 200
