"""MCP over streamable HTTP."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from api.http._callers import count_costly, origin
from api.http.access import is_operator
from api.service import Service
from api.service._caller import Caller


class _Transport:
    """Starts on the first request, because importing the SDK takes longer than the rest of the start."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._ready: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
        self._task: asyncio.Task[None] | None = None

    async def started(self) -> ASGIApp:
        self._task = self._task or asyncio.create_task(self._run())
        if not self._ready.done():
            either: list[asyncio.Future[Any]] = [self._ready, self._task]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self._task.done():
            self._task.result()  # raises what stopped it
        return self._ready.result()

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        # The SDK's task group must be entered and left by one task, so it cannot be a request's.
        await asyncio.to_thread(import_module, "mcp.server")
        from api.agents.server import over_http

        async with over_http(self._service) as app:
            self._ready.set_result(app)
            await asyncio.Event().wait()


class _Endpoint:
    """An ASGI app on a plain route. A mount would redirect /mcp to /mcp/."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await scope["app"].state.mcp.started()
        request = Request(scope)
        scope[Caller.KEY] = Caller(is_operator(request), origin(request), lambda: count_costly(request))
        await app(scope, receive, send)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.mcp = _Transport(app.state.service)
    try:
        yield
    finally:
        await app.state.mcp.close()


router = APIRouter(lifespan=_lifespan)
# Without sessions there is no stream to GET and nothing to DELETE.
router.add_route("/mcp", _Endpoint(), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
