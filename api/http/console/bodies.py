"""A stored body, laid out as its page was, with a quote highlighted in it."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from fastapi import Query, Request, Response

from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from crawler.text.model import Block, Text
from store import bodies, lookups, snapshots
from store.errors import NotFound

router = operator_router()


class _Shown(NamedTuple):
    kind: str
    before: str
    marked: str = ""
    after: str = ""


@router.get("/bodies/{sha256}")
def quoted_body(
    request: Request,
    service: CurrentService,
    sha256: str,
    quote: str = "",
    offset: Annotated[int | None, Query(ge=0, le=2**31)] = None,
    url: str = "",
) -> Response:
    body = bodies.body(service.store, sha256)
    if body is None:
        raise NotFound("No stored body has this SHA-256.")
    version = None
    text = Text(body, "", (Block("paragraph", 0, len(body)),), ())
    if version_id := lookups.version_with_body(service.store, sha256, url):
        version = snapshots.version(service.store, version_id)
        text = Text.restore(*snapshots.text_parts(service.store, version_id))
    start = body.find(quote) if offset is None else offset
    # Checked, not assumed: a highlight says that these very words stand at this place.
    found = bool(quote) and start >= 0 and body.startswith(quote, start)
    blocks = _blocks(text, start, start + len(quote)) if found else _blocks(text, 0, 0)
    return page(
        request,
        "body.html",
        version=version,
        sha256=sha256,
        blocks=blocks,
        quote=quote,
        found=found,
        start=start,
    )


@router.get("/versions/{id}")
def version_body(request: Request, service: CurrentService, id: int) -> Response:
    version = snapshots.version(service.store, id)
    blocks = _blocks(Text.restore(*snapshots.text_parts(service.store, id)), 0, 0)
    return page(request, "body.html", version=version, sha256=version.body_sha256, blocks=blocks, quote="")


def _blocks(text: Text, start: int, end: int) -> Iterator[_Shown]:
    body = text.body
    for block in text.blocks:
        kind = "table" if block.kind.endswith("row") else block.kind
        first, last = max(start, block.start), min(end, block.end)
        if first < last:
            yield _Shown(kind, body[block.start : first], body[first:last], body[last : block.end])
        else:
            yield _Shown(kind, block.code or body[block.start : block.end])
