"""Who may use the operator's routes."""

import hmac
import ipaddress
import re
import secrets
import time

from fastapi import Request

from store import _logins
from store.errors import SecondsourceError

SESSION_COOKIE = "secondsource_session"
SESSION_SECONDS = 7 * 86400

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^\[\]:]+))(?::[0-9]*)?")
# Forwarded, X-Forwarded-*, Via, and the vendors' X-Real-IP, CF-Connecting-IP and *-Client-IP.
_FORWARDING = re.compile(r"forwarded|^via$|(?:real|client|connecting|originating)-?ip|external-address")
_SESSION = re.compile(r"(?P<signed>(?P<expires>[0-9]{1,12})(?:-[0-9a-f]{16})?)\.(?P<mark>[0-9a-f]{64})")


def is_local(request: Request) -> bool:
    """No token, no payments, a loopback bind and Host, and no sign of a proxy."""
    settings = request.app.state.service.settings
    hosts = request.headers.getlist("host")
    return (
        settings.operator.token is None
        and settings.payment is None
        and request.app.state.loopback
        # A page whose name was re-pointed at 127.0.0.1 still sends that name as Host.
        and len(hosts) == 1
        and _is_loopback(hosts[0])
        and not any(_FORWARDING.search(name) for name in request.headers)
    )


def is_operator(request: Request) -> bool:
    token = operator_token(request)
    if token is None:
        return is_local(request)
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    # Starlette reads header bytes as Latin-1; this gives them back as they were sent.
    if scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode("latin-1"), token):
        return True
    return _login(request) is not None


def end_login(request: Request) -> None:
    """For every copy of its cookie, in every process."""
    if session := _login(request):
        _logins.end(request.app.state.service.store, session, time.time(), SESSION_SECONDS)


async def operator_only(request: Request) -> None:
    if not is_operator(request):
        raise refusal(request)


def refusal(request: Request) -> SecondsourceError:
    if operator_token(request) is None:
        message = (
            "Operator routes are closed, because this service takes payments or was not reached "
            "directly over loopback. Set operator.token in the configuration to use them."
        )
    else:
        message = "Send the operator's token as `Authorization: Bearer <token>`, or log in at /console."
    return SecondsourceError("unauthorized", message, status=401, headers={"WWW-Authenticate": "Bearer"})


def operator_token(request: Request) -> bytes | None:
    token = request.app.state.service.settings.operator.token
    return None if token is None else token.get_secret_value().encode()


def new_session(token: bytes, now: float) -> str:
    """A login that every process with this token accepts, and that a new token ends."""
    # The random part lets one login be ended without another of the same second.
    signed = f"{int(now) + SESSION_SECONDS}-{secrets.token_hex(8)}"
    return f"{signed}.{sign(token, 'session', signed)}"


def session_holds(session: str, token: bytes, now: float) -> bool:
    match = _SESSION.fullmatch(session)
    if match is None:
        return False
    is_ours = hmac.compare_digest(match["mark"], sign(token, "session", match["signed"]))
    return is_ours and now < int(match["expires"])


def sign(key: bytes, purpose: str, value: str) -> str:
    return hmac.new(key, f"{purpose}:{value}".encode(errors="replace"), "sha256").hexdigest()


def _login(request: Request) -> str | None:
    token, session = operator_token(request), request.cookies.get(SESSION_COOKIE, "")
    if token is None or not session_holds(session, token, time.time()):
        return None
    return None if _logins.has_ended(request.app.state.service.store, session) else session


def _is_loopback(host: str) -> bool:
    match = _HOST.fullmatch(host.lower())
    if match is None:
        return False
    name = match[1] or match[2]
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
