"""How a delivered brief stands today."""

from typing import Any

from fastapi import APIRouter, Request, Response

from api.briefs._verdicts import Standing
from api.http._callers import origin
from api.http._site.frame import PRIVATE
from api.http.responses import Error
from api.http.routes.depends import CurrentService
from api.service import _delivered

_NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Error}}

router = APIRouter(tags=["briefs"], responses=_NOT_FOUND)


@router.get("/briefs/{id}/standing")
def standing(id: str, response: Response, service: CurrentService) -> Standing:
    """Whether each claim still holds by the latest snapshots, and if not, when it changed and to what."""
    response.headers.update(PRIVATE)
    return _delivered.with_standing(service, id)[1]


@router.get(
    "/briefs/{id}/standing.atom",
    response_class=Response,
    responses={200: {"content": {"application/atom+xml": {}}}},
)
def standing_feed(id: str, request: Request, service: CurrentService) -> Response:
    """The same as an Atom feed, with an entry for each change."""
    headers = {**PRIVATE, "Content-Security-Policy": "default-src 'none'; sandbox"}
    return Response(_delivered.feed(service, id, origin(request)), 200, headers, "application/atom+xml")
