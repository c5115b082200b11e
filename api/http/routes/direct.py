"""A route for the busiest endpoints, which take the request and make their own response."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute


class DirectRoute(APIRoute):
    """FastAPI parses the query, headers and cookies for dependencies even where a route has none.

    Declare any dependency on the route or on its own router: one given to `include_router` is not seen here.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        signature = inspect.signature(self.endpoint)
        takes = [parameter.annotation for parameter in signature.parameters.values()]
        is_plain = takes == [Request] and signature.return_annotation is Response and not self.dependencies
        if is_plain and inspect.iscoroutinefunction(self.endpoint):
            return self.endpoint
        return super().get_route_handler()
