"""How the benchmarks read time and memory."""

import json
import math
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

# The same server stack as `serve`, on a socket that is already listening.
_BARE = """
import socket, sys, uvicorn
from fastapi import FastAPI
app = FastAPI()
@app.get("/")
async def bare():
    return {"ok": True}
config = uvicorn.Config(app, loop="asyncio", http="httptools", log_level="error", access_log=False)
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
"""
# A forked child starts with its parent's peak memory, so a small process stands between.
_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float  # user and system, start-up and children included
    mebibytes: float  # the peak of its largest process


class Reply(NamedTuple):
    ms: float
    status: int
    body: bytes


class Client:
    """A bare socket, because an HTTP client's own cost would be added to both sides and flatter a ratio."""

    def __init__(self, url):
        self._wire = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60)
        self._replies = self._wire.makefile("rb")

    def send(self, method, path, body=""):
        request = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        started, length = time.perf_counter(), 0
        self._wire.sendall(request.encode())
        status = int(self._replies.readline().split()[1])
        while line := self._replies.readline().strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        content = self._replies.read(length)
        return Reply((time.perf_counter() - started) * 1000, status, content)

    def get(self, path):
        reply = self.send("GET", path)
        assert reply.status == 200, reply
        return reply

    def ask(self, question):
        """The brief may have failed."""
        return self.send("GET", brief_path(question))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._replies.close()
        self._wire.close()


def brief_path(question):
    return f"/brief?{urlencode({'q': question})}"


def quoted_paths(reply):
    claims = json.loads(reply.body)["claims"]
    return sorted({urlsplit(quote["url"]).path for claim in claims for quote in claim["evidence"]})


@contextmanager
def bare_server():
    """The address of a FastAPI route that does nothing."""
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        command = [sys.executable, "-P", "-c", _BARE, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                with Client(url) as client:
                    client.get("/")
                yield url
            finally:
                process.kill()


def cost(*command):
    done = subprocess.run([sys.executable, "-S", "-c", _BETWEEN, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seconds, cpu, peak = map(float, done.stdout.split())
    return Cost(seconds, cpu, peak / 2 ** (20 if sys.platform == "darwin" else 10))


def mebibytes(process):
    """Resident now."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def percentile(values, rank):
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]
