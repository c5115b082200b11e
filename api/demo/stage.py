"""The real service, set among sample publishers and simulated nodes, in a temporary folder."""

import asyncio
import json
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import uvicorn

from api import config
from api.demo.nodes import simulated_nodes
from api.demo.publishers import Pages, Publisher, publishing
from api.http.app import create_app
from api.http.server import listen
from api.service import Service
from crawler.pages.launch import CrawlOutcome, crawl


@dataclass(frozen=True)
class Stage:
    url: str
    config_path: Path
    publishers: list[Publisher]
    service: Service
    client: aiohttp.ClientSession

    async def get(self, path: str, **query: str) -> Any:
        async with self.client.get(self.url + path, params=query) as response:
            return await response.json()

    async def crawl(self) -> CrawlOutcome:
        return await _crawl(self.service)


@asynccontextmanager
async def staged(sites: dict[str, Pages], port: int) -> AsyncIterator[tuple[Stage, CrawlOutcome]]:
    """Crawled and answering. The user's own configuration is never looked for."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", port))
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="secondsource-demo-"))
        publishers = [stack.enter_context(publishing(name, pages)) for name, pages in sites.items()]
        config_path = Path(folder, "secondsource.toml")
        config_path.write_text(_configuration(publishers, stack.enter_context(simulated_nodes())), "utf-8")
        app = create_app(config.load(config_path), jobs=True)
        # Before the scheduler starts, which then finds that no crawl is due.
        outcome = await _crawl(app.state.service)
        async with _answering(app, listener), aiohttp.ClientSession() as client:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            yield Stage(url, config_path, publishers, app.state.service, client), outcome


async def _crawl(service: Service) -> CrawlOutcome:
    return await crawl(
        service.store.path, service.settings.crawl, service.settings.sources, models=service.settings.models
    )


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The tour handles signals, because it has more than the server to stop."""
        yield


@asynccontextmanager
async def _answering(app: Any, listener: socket.socket) -> AsyncIterator[None]:
    options = uvicorn.Config(app, ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=5)
    server = _Server(options)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task


def _configuration(publishers: list[Publisher], chains: dict[str, Any]) -> str:
    tables: list[tuple[str, dict[str, Any]]] = [
        ("[store]", {"path": "evidence.db"}),
        ("[crawl]", {"delay": 0}),
        ("[limits]", {"brief_deadline": "60s"}),  # a first run also compiles its imports
    ]
    for site in publishers:
        source = {"name": site.name, "publisher": site.name, "official": True}
        tables.append(("[[sources]]", {**source, "start": [f"{site.url}llms.txt"], "allow": [site.url]}))
    for name, chain in chains.items():
        tables += [(f"[[chains.{name}.nodes]]", node) for node in chain["nodes"]]
    return "\n".join(
        header + "\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for header, table in tables
    )
