"""What routes ask for."""

from typing import Annotated, Any

from fastapi import Depends, Request

from api.files import decode, parse_json
from api.service import Service


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _json_body(request: Request) -> Any:
    return parse_json(decode(await request.body(), "The request body"), "The request body")


CurrentService = Annotated[Service, Depends(_service)]
JsonBody = Annotated[Any, Depends(_json_body)]
