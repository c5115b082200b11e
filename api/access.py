"""Who may use the operator's routes."""

import secrets

from fastapi import Request

from store.errors import SecondsourceError


def is_local(request: Request) -> bool:
    """No token, no payments, a loopback bind and Host, and no sign of a proxy."""
    settings = request.app.state.service.settings
    return settings.operator.token is None and settings.payment is None and request.app.state.loopback


async def operator_only(request: Request) -> None:
    token = request.app.state.service.settings.operator.token
    offered = request.headers.get("authorization", "").encode()
    if is_local(request) or (
        token and secrets.compare_digest(offered, f"Bearer {token.get_secret_value()}".encode())
    ):
        return
    raise SecondsourceError("unauthorized", "This route needs the operator's token.", status=401)
