"""What every page of the console shares: its guard, its headers, its templates and its error page."""

from collections.abc import Callable, Coroutine
from functools import cache
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute

from api.http import access
from api.http.console import forms, wording
from api.payment.settings import dollars
from api.terminal import printable
from schedules.wording import counted
from store import reviews
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from jinja2 import Environment

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # Not no-referrer, under which a browser sends `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
}


class OpenRoute(APIRoute):
    """Adds the headers, and shows an error as a page."""

    async def admit(self, request: Request) -> None:
        if request.method == "POST":
            forms.check_origin(request)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                await self.admit(request)
                response = await handle(request)
            except SecondsourceError as error:
                response = _error_page(request, error)
            except RequestValidationError as error:
                first = error.errors()[0]
                problem = f"The value of “{first['loc'][-1]}” is wrong. {first['msg']}."
                response = _error_page(request, SecondsourceError("invalid_request", problem))
            response.headers.update(_HEADERS)
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        return guarded


class _OperatorRoute(OpenRoute):
    """The checks are here, and not on each route, so that a new page cannot be left without them."""

    async def admit(self, request: Request) -> None:
        await access.operator_only(request)
        if request.method == "POST":
            await forms.check_post(request)


def operator_router() -> APIRouter:
    return APIRouter(prefix="/console", route_class=_OperatorRoute, include_in_schema=False)


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    unread = reviews.unread_counts(request.app.state.service.store)
    return _render(request, template, status, unread=unread, **values)


def login_page(request: Request, after: str, problem: str = "") -> Response:
    closed = access.operator_token(request) is None
    refusal = access.refusal(request)
    problem = refusal.message if closed else problem
    response = _render(request, "login.html", 401, after=after, closed=closed, problem=problem)
    response.headers.update(refusal.headers)
    return response


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def _error_page(request: Request, error: SecondsourceError) -> Response:
    if error.code == "unauthorized":
        query = request.scope["query_string"].decode("latin-1")
        here = request.scope["path"] + (query and f"?{query}")
        return login_page(request, here if request.method == "GET" else "/console")
    # No unread counts, because the store may be what failed.
    return _render(request, "error.html", error.status, error=error, unread=None)


def _render(request: Request, template: str, status: int, **values: Any) -> Response:
    operator = access.is_operator(request)
    shared = {
        "form_token": forms.form_token(request) if operator else "",
        "logged_in": operator and access.SESSION_COOKIE in request.cookies and not access.is_local(request),
    }
    return HTMLResponse(_templates().get_template(template).render(shared | values), status)


@cache
def _templates() -> "Environment":
    import jinja2  # a service that only sells briefs never needs it

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("api.http.console"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A direction override in a page would reorder the words around it, an address included.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    filters = (wording.age, wording.ago, counted, wording.duration, wording.share, wording.stamp)
    templates.filters.update({f.__name__: f for f in (*filters, wording.host, wording.path, dollars)})
    templates.filters["grouped"] = "{:,}".format
    templates.tests["web"] = wording.is_web
    return templates
