"""Changes to the watched pages, and their stored bodies."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import PlainTextResponse

from api.http.access import operator_only
from api.http.responses import Error
from api.http.routes.depends import CurrentService
from api.service.changes import feed, model, reading
from store import bodies
from store.errors import NotFound
from store.reviews import Choice

_MISSING: dict[int | str, dict[str, Any]] = {404: {"model": Error, "description": "There is no such record."}}
# Page text must never be sniffed into a document of this origin.
_INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox"}

Weight = Annotated[Literal["material", "minor"] | None, Query(description="Only changes of this weight.")]

router = APIRouter(
    tags=["operator"],
    dependencies=[Depends(operator_only)],
    responses={401: {"model": Error, "description": "The operator's token is needed."}},
)


@router.get("/changes", summary="Changes to the watched pages, newest first")
def list_changes(
    service: CurrentService,
    request: Request,
    response: Response,
    weight: Weight = None,
    unread: Annotated[bool, Query(description="Only changes that nobody has reviewed.")] = False,
    before: Annotated[int | None, Query(ge=1, le=2**53, description="Only ids below this.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
) -> list[model.Summary]:
    """A `Link` header gives the next page, if there is one."""
    found = reading.listing(service.store, Choice(unread, weight, before=before), limit + 1)
    if len(found) > limit:
        response.headers["Link"] = (
            f'<{request.url.include_query_params(before=found[limit - 1].id)}>; rel="next"'
        )
    return found[:limit]


@router.get(
    "/changes.atom",
    summary="The newest 50 changes, as an Atom feed",
    response_class=Response,
    responses={200: {"content": {"application/atom+xml": {}}}},
)
def changes_feed(service: CurrentService, request: Request, weight: Weight = None) -> Response:
    document = feed.atom(service.store, str(request.base_url), weight)
    return Response(document, headers=_INERT, media_type="application/atom+xml")


@router.get("/changes/{id}", summary="One change, with its diff and what it touched", responses=_MISSING)
def read_change(service: CurrentService, id: int) -> model.Detail:
    return reading.detail(service.store, id)


@router.get(
    "/bodies/{sha256}",
    summary="The exact text that was hashed",
    response_class=Response,
    responses={**_MISSING, 200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
def read_body(
    service: CurrentService, sha256: Annotated[str, Path(description="64 hex digits.")]
) -> Response:
    body = bodies.body(service.store, sha256.lower())
    if body is None:
        raise NotFound("No stored body has this SHA-256.")
    return PlainTextResponse(body, headers=_INERT)
