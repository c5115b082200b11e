"""The review queue, and one change."""

import time
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response

from api.http.console.frame import go_to, operator_router, page
from api.http.routes.depends import CurrentService
from api.service.changes import reading, reviewing
from store import lookups, reviews
from store.reviews import Choice

_ROWS = 100
_LARGEST_ID = 2**53
_VIEWS = {
    "unread": Choice(unread=True),
    "material": Choice(unread=True, weight="material"),
    "minor": Choice(unread=True, weight="minor"),
    "all": Choice(),
}

View = Literal["unread", "material", "minor", "all"]
Text = Annotated[str, Form()]

router = operator_router()


@router.get("/changes")
def review_queue(
    request: Request,
    service: CurrentService,
    show: View = "unread",
    before: Annotated[int | None, Query(ge=1, le=_LARGEST_ID)] = None,
) -> Response:
    shown_at = time.time()
    found = reading.listing(service.store, _VIEWS[show]._replace(before=before), _ROWS + 1)
    return page(
        request,
        "queue.html",
        changes=found[:_ROWS],
        extents={c.id: reading.extent(service.store, c.id) for c in found[:_ROWS] if c.kind == "edited"},
        impacts=reading.impacts(service.store, found),
        last_review=reviews.latest_batch(service.store),
        more=len(found) > _ROWS,
        held=lookups.held(service.store),
        show=show,
        shown_at=shown_at,
        before=before,
    )


@router.post("/changes/review")
def review_all(
    service: CurrentService,
    show: Annotated[View, Form()],
    newest: Annotated[int, Form(ge=1, le=_LARGEST_ID)],
    page_id: Annotated[int | None, Form(ge=1, le=_LARGEST_ID)] = None,
    note: Text = "",
    reviewer: Text = "",
    shown_at: Annotated[float | None, Form()] = None,
) -> Response:
    """`newest` is the newest change that the operator saw: one that landed since then stays unread."""
    choice = _VIEWS[show]._replace(before=newest + 1, page_id=page_id)
    reviewing.review_unread(service.store, choice, reviewer, note, shown_at)
    return go_to(f"/console/pages/{page_id}" if page_id else "/console/changes")


@router.post("/changes/undo")
def undo_batch(service: CurrentService, reviewed_at: Annotated[float, Form()]) -> Response:
    reviews.undo_batch(service.store, reviewed_at, time.time())
    return go_to("/console/changes")


@router.get("/changes/{id}")
def one_change(request: Request, service: CurrentService, id: int) -> Response:
    change = reading.detail(service.store, id)
    others = reviews.unread_by_page(service.store).get(change.page_id, 0) - (not change.reviewed)
    following = _next_unread(service, id)
    return page(request, "change.html", change=change, others=others, following=following)


@router.post("/changes/{id}/review")
def review_one(
    service: CurrentService, id: int, note: Text = "", reviewer: Text = "", then: Text = ""
) -> Response:
    reviewing.review(service.store, id, reviewer, note)
    following = _next_unread(service, id) if then == "next" else None
    return go_to(f"/console/changes/{following or id}")


@router.post("/changes/{id}/undo")
def undo_one(service: CurrentService, id: int) -> Response:
    reviewing.undo(service.store, id)
    return go_to(f"/console/changes/{id}")


def _next_unread(service: CurrentService, id: int) -> int | None:
    """The next one down the queue, or else from its top."""
    for before in (id, None):
        for change, _ in reviews.queue(service.store, Choice(unread=True, before=before), 2):
            if change.id != id:
                return change.id
    return None
