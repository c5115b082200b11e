"""Log in with the operator's token, and out again."""

import hmac
import time
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from api.http import access
from api.http.console import forms
from api.http.console.frame import OpenRoute, go_to, login_page

router = APIRouter(prefix="/console", route_class=OpenRoute, include_in_schema=False)


@router.get("/login")
def login_form(request: Request) -> Response:
    if access.is_operator(request):
        return go_to("/console")
    response = login_page(request, "/console")
    if access.operator_token(request) is not None:
        response.status_code = 200
    return response


@router.post("/login")
def log_in(
    request: Request,
    token: Annotated[str, Form()] = "",
    after: Annotated[str, Form()] = "",
    unsent: Annotated[dict[str, str] | None, Depends(forms.unsent)] = None,
) -> Response:
    expected = access.operator_token(request)
    if expected is None or not hmac.compare_digest(token.strip().encode(errors="replace"), expected):
        return login_page(request, after, "That is not the operator's token.", unsent)
    # A 307 posts the fields to their form's address. With no form token, they are only shown there again.
    response = RedirectResponse(forms.console_path(after), 307 if unsent else 303)
    response.set_cookie(
        access.SESSION_COOKIE,
        access.new_session(expected, time.time()),
        max_age=access.SESSION_SECONDS,
        httponly=True,
        # Not strict, so that a link in an alert opens without another login. No GET changes anything.
        samesite="lax",
        secure="https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto")),
    )
    return response


@router.post("/logout", dependencies=[Depends(access.end_login)])
def log_out() -> Response:
    response = go_to("/console/login")
    response.delete_cookie(access.SESSION_COOKIE)
    return response
