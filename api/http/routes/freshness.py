"""The freshness report and metrics."""

from typing import Literal

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse

from api.http.access import operator_only
from api.http.routes.depends import CurrentService
from api.service.reporting import current_report
from crawler._moved import retired
from schedules._report import Report
from store import upkeep

router = APIRouter(dependencies=[Depends(operator_only)])

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}
_TEXT = {"schema": {"type": "string"}}


__getattr__ = retired("freshness")


@router.get(
    "/freshness",
    response_model=Report,
    responses={200: {"content": {"text/markdown": _TEXT, "text/html": _TEXT}}},
)
def freshness(service: CurrentService, format: Literal["json", "markdown", "html"] = "json") -> Response:
    """The state of every page and chain now, and what happened in the last day. 200 even when stale."""
    from schedules import render

    report = current_report(service)
    if format == "html":
        return HTMLResponse(render.as_html(report), headers=_HEADERS)
    if format == "markdown":
        return Response(render.as_markdown(report), headers=_HEADERS, media_type="text/markdown")
    return JSONResponse(report, headers=_HEADERS)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: CurrentService) -> Response:
    """Gauges in Prometheus's text format."""
    from schedules.metrics import WINDOW, exposition

    text = exposition(current_report(service, WINDOW), upkeep.size(service.store))
    return Response(text, headers=_HEADERS, media_type="text/plain; version=0.0.4")
