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


def get(endpoint, on_router=(), on_route=()):
    router, app = APIRouter(route_class=DirectRoute, dependencies=on_router), FastAPI()
    router.add_api_route("/", endpoint, dependencies=on_route)
    app.include_router(router)
    return TestClient(app).get("/?n=1")


def test_plain_and_parsed_endpoints_both_answer():
    assert [get(endpoint).text for endpoint in (plain, parsed)] == ["1", "2"]


@pytest.mark.parametrize("place", ["on_router", "on_route"])
def test_a_guard_is_never_skipped(place):
    assert get(plain, **{place: [Depends(refuse)]}).status_code == 403
