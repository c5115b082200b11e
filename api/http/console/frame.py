"""What every page of the console shares: its guard, its headers, its templates and its error page."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute

from api.http import access
from api.http._templates import environment
from api.http.console import forms, wording
from store import reviews, runs
from store.errors import SecondsourceError, StoreError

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
        """Anyone may."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            unsent: dict[str, str] = {}
            try:
                if request.method == "POST":
                    forms.check_origin(request)
                    unsent = await forms.unsent(request)
                await self.admit(request)
                response = await handle(request)
            except SecondsourceError as error:
                response = _error_page(request, error, unsent)
            except RequestValidationError as error:
                first = error.errors()[0]
                problem = f"The value of “{first['loc'][-1]}” is wrong. {first['msg']}."
                response = _error_page(request, SecondsourceError("invalid_request", problem), unsent)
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
    store = request.app.state.service.store
    shared = {"unread": reviews.unread_counts(store), "crawling": runs.active(store, "crawl")}
    return _render(template, status, **_of_operator(request) | shared | values)


def login_page(
    request: Request, after: str, problem: str = "", unsent: dict[str, str] | None = None
) -> Response:
    """`unsent` holds the fields of a form that was posted to `after`."""
    closed = access.operator_token(request) is None
    refusal = access.refusal(request)
    problem = refusal.message if closed else problem
    response = _render("login.html", 401, after=after, closed=closed, problem=problem, unsent=unsent or {})
    response.headers.update(refusal.headers)
    return response


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def _error_page(request: Request, error: SecondsourceError, unsent: dict[str, str]) -> Response:
    query = request.scope["query_string"].decode("latin-1")
    here = request.scope["path"] + (query and f"?{query}")
    if error.code == "unauthorized":
        return login_page(request, here if request.method == "GET" or unsent else "/console", "", unsent)
    values: dict[str, Any] = {"unread": None, "form_token": "", "logged_in": False}
    with suppress(StoreError):  # the store may be what failed
        values |= _of_operator(request)
    return _render("error.html", error.status, error=error, unsent=unsent, here=here, **values)


def _of_operator(request: Request) -> dict[str, Any]:
    operator = access.is_operator(request)
    return {
        "form_token": forms.form_token(request) if operator else "",
        "logged_in": operator and access.SESSION_COOKIE in request.cookies and not access.is_local(request),
    }


def _render(template: str, status: int, **values: Any) -> Response:
    return HTMLResponse(_templates().get_template(template).render(values), status)


@cache
def _templates() -> "Environment":
    templates = environment("api.http.console")
    for name in ("age", "ago", "digits", "duration", "host", "lines", "path", "share", "stamp"):
        templates.filters[name] = getattr(wording, name)
    templates.filters.update(grouped="{:,}".format)
    templates.tests["web"] = wording.is_web
    return templates
