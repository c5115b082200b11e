"""A publisher on loopback, whose pages a test can change at any moment."""

import contextlib
import hashlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict  # names in lower case
    at: float  # time.monotonic()
    status: int


class Publisher:
    """Serves what was `put`, with strong ETags unless `etags` is turned off.

    `requests` lists what it was asked, `delay` is the seconds that it waits before each answer,
    and `most_at_once` is the most requests that were waiting together.
    """

    def __init__(self, tls=None):
        self.requests = []
        self.delay = 0.0
        self.etags = True
        self.most_at_once = 0
        self._pages = {}
        self._waiting = set()
        self._connections = set()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.publisher = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def put(self, path, body, content_type=None, status=200, headers=None):
        """Returns the page's address.

        `body` is text or bytes, or a function called for each request. The function may also
        return an iterator of bytes, which is sent piece by piece, or `(status, headers, body)`.
        """
        path = "/" + path.lstrip("/")
        content_type = _guess_type(path, body) if content_type is None else content_type
        self._pages[path] = (status, {"Content-Type": content_type, **(headers or {})}, body)
        return self.url + path

    def remove(self, path):
        del self._pages["/" + path.lstrip("/")]

    def redirect(self, path, to, status=301):
        self.put(path, "", status=status, headers={"Location": to})

    def serve_folder(self, folder):
        """Every Markdown and HTML file under `folder`."""
        for file in sorted(Path(folder).rglob("*")):
            if file.suffix in (".md", ".mdx", ".html"):
                self.put(file.relative_to(folder).as_posix(), file.read_bytes())

    def source(self, name="docs", official=True, **more):
        """A [[sources]] entry. Unless a test puts its own, /llms.txt lists every page that is served."""
        start, allow = [f"{self.url}/llms.txt"], [f"{self.url}/"]
        return {"name": name, "publisher": name, "official": official, "start": start, "allow": allow, **more}

    def hits(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        """Go down: new connections are refused and open ones are cut."""
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def _answer(self, path):
        if page := self._pages.get(path):
            status, headers, body = page
            body = body() if callable(body) else body
            if isinstance(body, tuple):
                return body[0], {**headers, **body[1]}, body[2]
            return status, dict(headers), body
        if path == "/llms.txt":
            listed = [
                f"- [{path}]({self.url}{path})\n" for path in list(self._pages) if path != "/robots.txt"
            ]
            return 200, {"Content-Type": "text/plain"}, "# Pages\n\n" + "".join(listed)
        return 404, {"Content-Type": "text/plain"}, "Not found"


def _guess_type(path, body):
    if path.endswith(".txt"):
        return "text/plain; charset=utf-8"
    if path.endswith(".xml"):
        return "application/xml"
    markup = isinstance(body, str | bytes) and body.lstrip()[:1] in ("<", b"<")
    html = path.endswith(".html") or (markup and not path.endswith((".md", ".mdx")))
    return f"text/{'html' if html else 'markdown'}; charset=utf-8"


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.publisher._connections.add(self.connection)
        with contextlib.suppress(OSError):  # clients hang up on purpose
            super().handle()
        self.server.publisher._connections.discard(self.connection)

    def do_GET(self):
        publisher, arrived = self.server.publisher, time.monotonic()
        publisher._waiting.add(self)
        publisher.most_at_once = max(publisher.most_at_once, len(publisher._waiting))
        status, headers, body = publisher._answer(self.path)
        body = body.encode() if isinstance(body, str) else body
        if status == 200 and publisher.etags and isinstance(body, bytes):
            headers.setdefault("ETag", f'"{hashlib.sha256(body).hexdigest()[:16]}"')
        if status == 200 and "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        asked = {name.lower(): value for name, value in self.headers.items()}
        publisher.requests.append(Request(self.path, asked, arrived, status))
        time.sleep(publisher.delay)
        publisher._waiting.discard(self)
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", str(len(body)))
            body = [body]
        else:
            headers["Connection"] = "close"
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *arguments):
        pass
