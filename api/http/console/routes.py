"""The console's pages, gathered, and the few files that they load."""

from functools import cache
from importlib.resources import files

import xxhash
from fastapi import APIRouter, Request, Response

from api.http.console import asking, bodies, chains, crawling, login, overview, pages, queue, records
from api.http.console.forms import console_path
from api.http.console.frame import OpenRoute, go_to, operator_router
from store.errors import NotFound

_STATIC = {
    "console.css": "text/css",
    "evidence.css": "text/css",
    "console.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}

router = APIRouter(route_class=OpenRoute, include_in_schema=False, lifespan=crawling.lifespan)
for module in (overview, queue, pages, bodies, chains, asking, crawling, records, login):
    router.include_router(module.router)


@router.get("/console/static/{name}")
async def static_file(request: Request, name: str) -> Response:
    """Open to all, because the login page needs them."""
    if name not in _STATIC:
        raise NotFound("The console has no such file.")
    content = _read(name)
    headers = {"ETag": f'"{xxhash.xxh3_64_hexdigest(content)}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_STATIC[name])


_elsewhere = operator_router()


@_elsewhere.api_route("/{rest:path}", methods=["GET", "POST"])
def _no_such_page(rest: str) -> Response:
    if not rest or rest.endswith("/"):
        return go_to(console_path(f"/console/{rest}".rstrip("/")))
    raise NotFound("The console has no page at this address.")


router.include_router(_elsewhere)  # last, because routes are tried in order


@cache
def _read(name: str) -> bytes:
    return (files("api.http.console") / "static" / name).read_bytes()
