import pytest
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.testclient import TestClient

from api.http.routes.direct import DirectRoute


def refuse():
    raise HTTPException(403)


async def plain(request: Request) -> Response:
    return Response(request.query_params["n"])


async def parsed(n: int) -> Response:
    return Response(str(n + 1))


def get(endpoint, on_router=(), on_route=(), on_include=(), on_outer=(), on_app=()):
    router = APIRouter(route_class=DirectRoute, dependencies=on_router)
    outer, app = APIRouter(), FastAPI(dependencies=on_app)
    router.add_api_route("/", endpoint, dependencies=on_route)
    outer.include_router(router, dependencies=on_include)
    app.include_router(outer, dependencies=on_outer)
    return TestClient(app).get("/?n=1")


def test_plain_and_parsed_endpoints_both_answer():
    assert [get(endpoint).text for endpoint in (plain, parsed)] == ["1", "2"]


@pytest.mark.parametrize("place", ["on_router", "on_route", "on_include", "on_outer", "on_app"])
def test_a_guard_is_never_skipped(place):
    assert get(plain, **{place: [Depends(refuse)]}).status_code == 403


def test_a_router_included_twice_is_guarded_only_where_asked():
    router, app = APIRouter(route_class=DirectRoute), FastAPI()
    router.add_api_route("/", plain)
    app.include_router(router, prefix="/open")
    app.include_router(router, prefix="/shut", dependencies=[Depends(refuse)])
    assert [TestClient(app).get(f"/{path}/?n=1").status_code for path in ("open", "shut")] == [200, 403]


def test_an_unguarded_route_solves_no_dependencies(monkeypatch):
    monkeypatch.delattr("fastapi.routing.solve_dependencies")
    assert get(plain).text == "1"
