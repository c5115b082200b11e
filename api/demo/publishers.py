"""Sample publishers on loopback. Their pages are held in memory, so an edit changes no file."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from store.errors import SecondsourceError

_SAMPLES = Path(__file__).with_name("pages")
_MAX_PAGES = 2000

Pages = dict[str, bytes]  # by path, with no leading slash


@dataclass(frozen=True)
class Publisher:
    name: str
    url: str  # ends in a slash
    pages: Pages

    def path_of(self, url: str) -> str | None:
        path = unquote(url.removeprefix(self.url))
        return path if url.startswith(self.url) and path in self.pages else None


def sample_sites() -> dict[str, Pages]:
    return {f"sample-{folder.name}": _read(folder, [folder]) for folder in sorted(_SAMPLES.iterdir())}


def corpus_site(checkout: Path) -> dict[str, Pages]:
    """The documents of an x402 checkout, or every Markdown file of any other folder."""
    if not checkout.is_dir():
        raise SecondsourceError("invalid_corpus", f"--corpus needs a folder, and {checkout} is not one.")
    try:
        folders = [checkout / name for name in ("docs", "specs") if (checkout / name).is_dir()]
        pages = _read(checkout, folders or [checkout])
        if (checkout / "README.md").is_file():
            pages["README.md"] = (checkout / "README.md").read_bytes()
    except OSError as error:
        problem = f"Cannot read {error.filename}: {error.strerror}."
        raise SecondsourceError("invalid_corpus", problem) from error
    if not 0 < len(pages) <= _MAX_PAGES:
        problem = f"{checkout} holds {len(pages)} Markdown files; --corpus takes 1 to {_MAX_PAGES}."
        raise SecondsourceError("invalid_corpus", problem)
    return {"sample-x402-checkout": pages}


@contextmanager
def publishing(name: str, pages: Pages) -> Iterator[Publisher]:
    """Serve `pages`, with an llms.txt that lists them."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = unquote(self.path[1:])
            body = index if path == "llms.txt" else pages.get(path)
            self.send_response(404 if body is None else 200)
            self.send_header(
                "Content-Type", f"text/{'markdown' if path in pages else 'plain'}; charset=utf-8"
            )
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write(body or b"")

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, format: str, *args: Any) -> None:
            """Requests are not logged."""

    with _Server(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        links = "".join(f"- [{quote(path)}]({url}{quote(path)})\n" for path in pages)
        index = f"# {name}\n\n{links}".encode()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Publisher(name, url, pages)
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def _read(root: Path, folders: list[Path]) -> Pages:
    pages = {}
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = sorted(name for name in children if name[0] != "." and name != "node_modules")
            for file in (Path(parent, name) for name in sorted(names)):
                if file.suffix.lower() in (".md", ".mdx") and file.is_file():
                    path = os.fsencode(file.relative_to(root).as_posix()).decode(errors="replace")
                    pages[path] = file.read_bytes()
    return pages
