"""Pages that only list what is stored: conflicts, reports, sales and changed terms."""

import time
from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from api.http.console import _links, _terms
from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from api.service import reporting
from schedules._report import Report
from store import lookups, reports, sales
from store.errors import NotFound

_ROWS = 100
_SALES_PERIOD = 30 * 86400

router = operator_router()


@router.get("/conflicts")
def conflicts(request: Request, service: CurrentService) -> Response:
    from api.http.console import _conflicts

    return page(request, "conflicts.html", conflicts=_conflicts.listing(service.store))


@router.get("/reports")
def report_list(request: Request, service: CurrentService) -> Response:
    return page(request, "reports.html", reports=reports.listing(service.store, 400))


@router.get("/reports/now")
def report_now(request: Request, service: CurrentService) -> Response:
    return _report(request, service, reporting.current_report(service))


@router.get("/reports/{id}")
def stored_report(request: Request, service: CurrentService, id: int) -> Response:
    report = reporting.stored_report(service, id)
    if report is None:
        raise NotFound(f"There is no report {id}. Reports are kept only as long as [retention] says.")
    return _report(request, service, report)


@router.get("/sales")
def ledger(
    request: Request, service: CurrentService, before: Annotated[int | None, Query(ge=1, le=2**53)] = None
) -> Response:
    found = sales.listing(service.store, before=before, limit=_ROWS + 1)
    summary = sales.summary(service.store, time.time() - _SALES_PERIOD)
    return page(
        request,
        "sales.html",
        sales=found[:_ROWS],
        more=len(found) > _ROWS,
        before=before,
        summary=summary,
        questions=lookups.questions(service.store, (s["brief_id"] for s in found + summary["attention"])),
        paid=service.settings.payment is not None,
    )


@router.get("/terms")
def changed_terms(request: Request, service: CurrentService) -> Response:
    return page(request, "terms.html", resources=_terms.by_resource(service.store))


def _report(request: Request, service: CurrentService, report: Report) -> Response:
    from schedules.render import sections

    linked = partial(_links.linked, lookups.page_ids(service.store))
    return page(request, "report.html", report=report, sections=sections(report), linked=linked)
