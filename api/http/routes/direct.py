"""A route for the busiest endpoints, which take the request and make their own response."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute, iter_route_contexts

_Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class DirectRoute(APIRoute):
    """FastAPI parses the query, headers and cookies for dependencies even where a route has none.

    This skips that work, unless the route, a router above it or the app has a dependency.
    """

    def get_route_handler(self) -> _Handler:
        ordinary = super().get_route_handler()
        signature = inspect.signature(self.endpoint)
        takes = [parameter.annotation for parameter in signature.parameters.values()]
        is_plain = takes == [Request] and signature.return_annotation is Response
        if not (is_plain and inspect.iscoroutinefunction(self.endpoint)):
            return ordinary
        chosen: _Handler | None = None

        async def handler(request: Request) -> Response:
            # What `include_router` added is known only to the app, so the first request decides.
            nonlocal chosen
            chosen = chosen or (self.endpoint if self._is_unguarded(request.app) else ordinary)
            return await chosen(request)

        return handler

    def _is_unguarded(self, app: FastAPI) -> bool:
        places = [place for place in iter_route_contexts(app.routes) if place.original_route is self]
        return bool(places) and not any(place.dependencies for place in places)
