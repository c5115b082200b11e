"""Refuse a form that another site made the browser post.

There are two checks, and each is enough alone: the browser's word on where the post came from, and a
token that only a page of ours can have read.
"""

import hmac
import secrets

from fastapi import Request

from api.http.access import SESSION_COOKIE, operator_token, sign
from store.errors import SecondsourceError

# Without an operator's token there is no secret to share between processes, or to outlive this one.
_PROCESS_KEY = secrets.token_bytes(32)


def form_token(request: Request) -> str:
    return sign(operator_token(request) or _PROCESS_KEY, "form", request.cookies.get(SESSION_COOKIE, ""))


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
        problem = "This form is out of date, so nothing was done. Go back, reload the page and send it again."
        raise SecondsourceError("stale_form", problem, status=403)


def console_path(address: str) -> str:
    """Where to go after a form: a page of the console, and never another site."""
    if address.startswith(("/console/", "/console?")) and address.isascii() and address.isprintable():
        return address
    return "/console"
