"""Refuse a form that another site made the browser post, and keep what was typed in one of ours.

There are two checks, and each is enough alone: the browser's word on where the post came from, and a
token that only a page of ours can have read.
"""

import hmac

from fastapi import Request

from api.http.access import SESSION_COOKIE, operator_token, sign
from store import _logins
from store.errors import SecondsourceError

_TYPED = ("q", "note", "reviewer")  # the fields that people write in
_NEVER_SHOWN = ("token", "form_token", "after", "username")


def form_token(request: Request) -> str:
    key = operator_token(request) or _logins.form_key(request.app.state.service.store)
    return sign(key, "form", request.cookies.get(SESSION_COOKIE, ""))


def check_origin(request: Request) -> None:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        ours = site in ("same-origin", "none")
    else:
        hosts = (request.headers.get("host"), request.headers.get("x-forwarded-host"))
        ours = origin is None or origin.partition("://")[2] in hosts
    if not ours:
        raise SecondsourceError(
            "cross_site_post", "Another site sent this form; nothing was done.", status=403
        )


async def check_post(request: Request) -> None:
    check_origin(request)
    offered = (await request.form()).get("form_token")
    expected = form_token(request).encode()
    if not (isinstance(offered, str) and hmac.compare_digest(offered.encode(errors="replace"), expected)):
        problem = "This form is out of date, as after a new login, so nothing was done."
        raise SecondsourceError("stale_form", problem, status=403)


async def unsent(request: Request) -> dict[str, str]:
    """A post's fields, if someone typed in any. Call it only once the post's origin is checked."""
    form = await request.form()
    fields = {name: text for name, text in form.items() if isinstance(text, str) and name not in _NEVER_SHOWN}
    return fields if any(map(fields.get, _TYPED)) else {}


def console_path(address: str) -> str:
    """Where to go after a form: a page of the console, and never another site."""
    if address.startswith(("/console/", "/console?")) and address.isascii() and address.isprintable():
        return address
    return "/console"
