"""The app on a real loopback port, in a thread of this process: far cheaper than `serve`."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from api.config import load
from api.http.app import create_app
from api.http.protocol import BoundedProtocol
from tests.rig.processes import wait_for


def client_for(url):
    """It keeps no connection, so it cannot race with the server closing an idle one."""
    limits = httpx.Limits(max_keepalive_connections=0)
    client = httpx.Client(base_url=url, timeout=120, limits=limits, verify=False)
    client.url = url
    return client


@contextmanager
def running_app(config):
    """An HTTP client for the app. It also has `service`, and `call`, which awaits on the app's loop."""
    app = create_app(load(config))
    server = uvicorn.Server(uvicorn.Config(app, http=BoundedProtocol, log_config=None, access_log=False))
    listener = socket.create_server(("127.0.0.1", 0))
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_until_complete, args=(server.serve([listener]),), daemon=True)
    thread.start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        wait_for(lambda: server.started or not thread.is_alive(), "the app to start")
        assert server.started
        with client_for(url) as client:
            client.service = app.state.service
            client.call = lambda work: asyncio.run_coroutine_threadsafe(work, loop).result(120)
            yield client
    finally:
        server.should_exit = True
        thread.join(120)
        loop.close()
        listener.close()
