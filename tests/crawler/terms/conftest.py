import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


class Seller(ThreadingHTTPServer):
    """Answers `routes[method, path]`: (status, headers, body), or a function of the query that gives one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.connections = {}, [], 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def get_request(self):
        self.connections += 1
        return super().get_request()

    def catalogue(self, items, most=1000):
        """Pages as Coinbase's do: the limit is capped, and the offset is rounded down to a page."""

        def page(query):
            limit = min(int(query["limit"]), most)
            offset = int(query["offset"]) // limit * limit
            paging = {"limit": limit, "offset": offset, "total": len(items)}
            return 200, {}, json.dumps({"items": items[offset : offset + limit], "pagination": paging})

        self.routes["GET", "/resources"] = page
        return f"{self.url}/resources"


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        route = self.server.routes.get((self.command, url.path), (404, {}, ""))
        status, headers, body = route(dict(parse_qsl(url.query))) if callable(route) else route
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body.encode())}.items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(body.encode())

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start_seller():
    with ExitStack() as stack:

        def start(tls=None):
            seller = stack.enter_context(Seller(tls))
            stack.callback(seller.shutdown)
            return seller

        yield start


@pytest.fixture
def seller(start_seller):
    return start_seller()
