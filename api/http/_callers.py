"""What the free routes and tools need to know of whoever calls them."""

import math
import time

from fastapi import Request

from api.config.settings import LimitSettings
from api.http.access import is_operator
from api.http.limits import DEFAULT_RATE, Allowances, _client
from store.errors import SecondsourceError

_LEAST = 10


def request_rate(limits: LimitSettings) -> int:
    return DEFAULT_RATE if limits.requests_per_minute is None else limits.requests_per_minute


def costly_rate(limits: LimitSettings) -> int:
    """How many outlooks, histories and searches one client may have a minute. 0 is no limit."""
    rate = request_rate(limits)
    return min(rate, max(rate // 10, _LEAST))


def count_costly(request: Request) -> None:
    """They are free, and each can take a good part of a second. Call this on the event loop."""
    allowances: Allowances = request.app.state.costly
    if not allowances.per_minute or is_operator(request):
        return
    if wait := math.ceil(allowances.take(_client(request.scope), time.monotonic())):
        message = (
            f"Over the limit of {allowances.per_minute} outlooks, histories and searches a minute; "
            f"wait {wait} s."
        )
        raise SecondsourceError("rate_limited", message, status=429, headers={"Retry-After": str(wait)})


def origin(request: Request) -> str:
    """This service's address: the configured one, or else the one that the caller used."""
    payment = request.app.state.service.settings.payment
    return str(payment.public_url if payment else request.base_url).rstrip("/")
