"""The watched pages: their states, their histories, any two versions, and suspect versions."""

import threading
import time
from collections import Counter
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from starlette.background import BackgroundTask

from api.http.console.frame import go_to, operator_router, page
from api.http.routes.depends import CurrentService
from api.service import Service
from api.service.changes import reading
from store import bodies, lookups, reviews, runs, snapshots
from store.errors import NotFound, SecondsourceError

_ROWS = 200
_WORST_FIRST = ("stale", "failing", "suspect", "fresh", "removed")

router = operator_router()
_indexing = threading.Lock()  # or an older index could be swapped in last


@router.get("/pages")
def page_list(
    request: Request,
    service: CurrentService,
    state: Literal["", "stale", "failing", "suspect", "fresh", "removed", "held"] = "",
    q: str = "",
    start: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    words = q.strip().casefold()
    found = [p for p in _states(service) if words in p.url.casefold() or words == p.source.casefold()]
    held = [version for version in lookups.held(service.store) if words in version.url.casefold()]
    chosen = [p for p in found if state in ("", p.state)]
    return page(
        request,
        "pages.html",
        pages=chosen[start : start + _ROWS],
        held=held,
        counts=Counter(p.state for p in found),
        unread_by_page=reviews.unread_by_page(service.store),
        next_start=start + _ROWS if len(chosen) > start + _ROWS else None,
        state=state,
        q=q,
    )


@router.get("/pages/{id}")
def history(request: Request, service: CurrentService, id: int, everything: bool = False) -> Response:
    known = _page(service, id)
    versions = snapshots.versions(service.store, id)[::-1]
    changes = reading.listing(service.store, reviews.Choice(page_id=id), None if everything else _ROWS)
    return page(
        request,
        "history.html",
        page=known,
        held=any(version.page_id == id for version in lookups.held(service.store)),
        state=next((state for state in _states(service) if state.page_id == id), None),
        versions=versions if everything else versions[:_ROWS],
        version_count=len(versions),
        changes=changes,
        impacts=reading.impacts(service.store, changes),
        indexing=runs.active(service.store, "index"),
        attempts=snapshots.attempts(service.store, id, 12),
    )


@router.get("/compare")
def any_two(request: Request, service: CurrentService, old: int, new: int) -> Response:
    known = _page(service, snapshots.version(service.store, new).page_id)
    comparison = reading.compare(service.store, old, new)
    return page(request, "compare.html", page=known, comparison=comparison, purpose="versions")


@router.get("/pages/{id}/unreviewed")
def since_review(request: Request, service: CurrentService, id: int) -> Response:
    known = _page(service, id)
    shown_at = time.time()
    # Read before the versions, so that the form never covers a change that the diff lacks.
    waiting = reading.listing(service.store, reviews.Choice(unread=True, page_id=id), None)
    return page(
        request,
        "compare.html",
        page=known,
        comparison=reading.compare(service.store, *reading.since_review(service.store, id)),
        purpose="review",
        waiting=waiting,
        shown_at=shown_at,
        impacts=reading.impacts(service.store, waiting),
        ever_reviewed=reviews.reviewed_version(service.store, id) is not None,
    )


@router.get("/pages/{id}/suspect")
def suspect(request: Request, service: CurrentService, id: int) -> Response:
    known = _page(service, id)
    if known.suspect_id is None:
        return go_to(f"/console/pages/{id}")
    held = snapshots.version(service.store, known.suspect_id)
    comparison = reading.compare(service.store, known.version_id, held.id)
    says = bodies.body(service.store, held.body_sha256)
    return page(
        request, "compare.html", page=known, comparison=comparison, purpose="suspect", held=held, says=says
    )


@router.post("/pages/{id}/accept")
def accept_suspect(service: CurrentService, id: int, version: Annotated[int, Form()]) -> Response:
    from crawler.pages.history import accept

    response = go_to(f"/console/pages/{id}")
    with service.store.write():
        known = _page(service, id)
        if known.version_id == version:  # a second click, or a second operator
            return response
        if known.suspect_id != version:
            problem = "The page was fetched again since you saw that version, so nothing was accepted."
            raise SecondsourceError("version_not_held", problem, status=409)
        accept(service.store, known.url)
        response.background = BackgroundTask(_index, service, runs.start(service.store, "index"))
    return response


def _index(service: Service, run_id: int) -> None:
    """After the reply, because it can take minutes. If it fails, the next crawl does the work."""
    from crawler.facts.index import rebuild

    ok = False
    try:
        with _indexing:
            rebuild(service.store, service.settings.sources, service.settings.models)
        ok = True
    finally:
        runs.finish(service.store, run_id, ok)


def _states(service: Service) -> list[snapshots.PageState]:
    found = snapshots.page_states(service.store, time.time(), service.settings.crawl.stale_after)
    return sorted(found, key=lambda page: _WORST_FIRST.index(page.state))


def _page(service: Service, id: int) -> snapshots.Page:
    known = snapshots.page_by_id(service.store, id)
    if known is None:
        raise NotFound(f"There is no page {id}.")
    return known
