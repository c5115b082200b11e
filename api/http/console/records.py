"""Pages that only list what is stored: conflicts, reports, sales and changed terms."""

import time
from typing import Annotated, Any

from fastapi import Query, Request, Response

from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from api.service.reporting import current_report
from crawler.text.diff import WORD
from store import reports, sales, snapshots, terms
from store.errors import NotFound
from store.offers import Offer

_ROWS = 100
_SALES_PERIOD = 30 * 86400

router = operator_router()


@router.get("/conflicts")
def conflicts(request: Request, service: CurrentService) -> Response:
    from crawler.facts import index

    bodies = {snapshot.url: snapshot.body_sha256 for snapshot in snapshots.current(service.store)}
    found = [{**entry, "sides": _contrasted(entry["sides"])} for entry in index.conflicts(service.store)]
    return page(request, "conflicts.html", conflicts=found, bodies=bodies)


@router.get("/reports")
def report_list(request: Request, service: CurrentService) -> Response:
    return page(request, "reports.html", reports=reports.listing(service.store, 400))


@router.get("/reports/now")
def report_now(request: Request, service: CurrentService) -> Response:
    return _report(request, current_report(service))


@router.get("/reports/{id}")
def stored_report(request: Request, service: CurrentService, id: int) -> Response:
    report = reports.get(service.store, id)
    if report is None:
        raise NotFound(f"There is no report {id}. Reports are kept only as long as [retention] says.")
    return _report(request, report)


@router.get("/sales")
def ledger(
    request: Request, service: CurrentService, before: Annotated[int | None, Query(ge=1, le=2**53)] = None
) -> Response:
    found = sales.listing(service.store, before=before, limit=_ROWS + 1)
    return page(
        request,
        "sales.html",
        sales=found[:_ROWS],
        more=len(found) > _ROWS,
        before=before,
        summary=sales.summary(service.store, time.time() - _SALES_PERIOD),
        paid=service.settings.payment is not None,
    )


@router.get("/terms")
def changed_terms(request: Request, service: CurrentService) -> Response:
    changes = [
        change | {side: [Offer(**offer) for offer in change[side]] for side in ("before", "after")}
        for change in terms.changes(service.store, 0)
    ]
    return page(request, "terms.html", changes=changes)


def _contrasted(sides: list[dict[str, str]]) -> list[dict[str, Any]]:
    """Gives each side its words, and says which of them some other side lacks."""
    words = [WORD.findall(side["quote"]) for side in sides]
    common = set.intersection(*({word.casefold() for word in own} for own in words))
    return [
        {
            **side,
            "words": [
                (word, (len(word) > 3 or word.isdigit()) and word.casefold() not in common) for word in own
            ],
        }
        for side, own in zip(sides, words, strict=True)
    ]


def _report(request: Request, report: dict[str, Any]) -> Response:
    from schedules.render import sections

    return page(request, "report.html", report=report, sections=sections(report))
