"""What every command shares: its settings, its service and safe output."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from api.terminal import print_json as print_json
from api.terminal import printable as printable
from api.terminal import terminal as terminal

if TYPE_CHECKING:
    from api.config.settings import Settings
    from api.service import Service

T = TypeVar("T")
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_of(context: typer.Context) -> "Settings":
    from api.config import load

    return load(context.obj)


def with_service(context: typer.Context, work: Callable[["Service"], Awaitable[T]]) -> T:
    import asyncio

    from api.service import Service

    async def run() -> T:
        service = Service(settings_of(context))
        try:
            return await work(service)
        finally:
            await service.close()

    return asyncio.run(run())
