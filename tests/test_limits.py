"""The reference states the limits that the code has, and requests past them are refused."""

import gzip
import json
import re
import socket
import subprocess

import pytest

from api import files
from api.agents import server as mcp
from api.briefs import routing
from api.briefs._turns import MAX_WAITING
from api.config.settings import Settings
from api.http import limits, protocol
from api.payment import wire
from crawler.chain import provider
from tests.rig.places import ROOT
from tests.rig.processes import COMMAND, write_config
from tests.rig.shop import running_app

DEFAULTS = Settings()
DEEP = b"[" * 200_000
POSTED = ("/citations", "/factcheck", "/preflight", "/mcp")
MCP_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with running_app(write_config(tmp_path_factory.mktemp("limits"))) as opened:
        yield opened


def exchange(client, request):
    """The status and JSON of the reply to these bytes, which need not be a whole request."""
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=120) as connection:
        connection.sendall(request)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


def test_the_reference_states_each_limit():
    table = (ROOT / "docs" / "reference.md").read_text("utf-8").partition("## Limits")[2]
    rows = re.findall(r"^\| (.+?) \| (\d+) ?(KiB|MiB)?", table, re.MULTILINE)
    assert {what: int(n) * {"KiB": 2**10, "MiB": 2**20, "": 1}[unit] for what, n, unit in rows} == {
        "Request body": DEFAULTS.limits.request_bytes,
        "JSON strings, commas and brackets in a request": limits.MAX_BODY_PARTS,
        "Request line and headers": protocol.MAX_HEAD_BYTES,
        "Requests from one client": limits.DEFAULT_RATE,
        "New x402 questions waiting to be read": MAX_WAITING,
        "Briefs being made at once": DEFAULTS.limits.briefs_in_flight,
        "Time for one brief": DEFAULTS.limits.brief_deadline,
        "Question": routing.MAX_LENGTH,
        "JSON nesting in a request or file": files.MAX_NESTING,
        "JSON nesting in an MCP message over HTTP": mcp._MAX_NESTING,
        "Input file": files.MAX_FILE_BYTES,
        "Fetched page or sitemap, after decompression": DEFAULTS.crawl.max_bytes,
        "Time for one fetch": DEFAULTS.crawl.timeout,
        "Requests to one publisher at once": DEFAULTS.crawl.per_host,
        "A node's reply": provider._MAX_RESPONSE_BYTES,
        "A facilitator's reply": wire.MAX_REPLY_BYTES,
    }


@pytest.mark.parametrize("start", [b"GET /brief?q=", b"GET /brief HTTP/1.1\r\nX-Filler: "])
def test_a_head_that_never_ends_is_refused_at_the_limit(client, start):
    status, error = exchange(client, start.ljust(protocol.MAX_HEAD_BYTES, b"a"))
    assert (status, error["error"], error["charged"]) == (400, "request_head_too_large", False)


def test_heads_under_the_limit_do_not_add_up_on_one_connection(client):
    request = b"GET /health HTTP/1.1\r\nX-Filler: %s\r\n" % (b"a" * 50_000)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=120) as connection:
        connection.sendall((request + b"\r\n") * 2 + request + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200") == 3


def test_what_is_not_http_gets_the_usual_error_shape(client):
    status, error = exchange(client, b"Hello there\r\n\r\n")
    assert (status, error["error"]) == (400, "invalid_http")


@pytest.mark.parametrize("path", POSTED)
def test_a_body_is_refused_for_its_declared_size_its_nesting_or_its_compression(client, path):
    too_large = f"POST {path} HTTP/1.1\r\nConnection: close\r\nContent-Length: {2**40}\r\n\r\n"
    assert exchange(client, too_large.encode())[0] == 413
    deep = client.post(path, content=DEEP, headers=MCP_HEADERS)
    assert (deep.status_code, "nested" in deep.text) == (400, True)
    packed = gzip.compress(b"{}" + b" " * 2**24)
    assert (
        client.post(path, content=packed, headers={**MCP_HEADERS, "Content-Encoding": "gzip"}).status_code
        == 400
    )


@pytest.mark.parametrize("path", [*POSTED, "/console/login"])
def test_a_crowded_body_is_refused_unparsed_and_a_long_string_is_not(client, path):
    count = limits.MAX_BODY_PARTS
    lists, keys = json.dumps([[]] * count), json.dumps(dict.fromkeys(range(count), 0))
    towers = f"[{','.join(['[' * 30 + ']' * 30] * (count // 30))}]"
    for body in (lists.encode(), keys.encode(), towers.encode(), lists.encode("utf-16")):
        reply = client.post(path, content=body, headers=MCP_HEADERS)
        assert (reply.status_code, "commas and brackets" in reply.text) == (413, True)
    assert "commas and brackets" not in client.post(path, json={"text": keys}, headers=MCP_HEADERS).text


def test_crowded_json_cannot_hide_in_a_string_that_the_mcp_sdk_would_parse(client):
    def refused(tool, **arguments):
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        return "request_too_large" in client.post("/mcp", json=call, headers=MCP_HEADERS).text

    crowded = json.dumps([[]] * 2000)
    assert refused("search_passages", q="header", limit=crowded)
    assert not refused("fact_check", text=crowded, sources=[])


def test_mcp_over_stdio_outlives_deep_nesting(tmp_path):
    command, pipe = [COMMAND, "--config", write_config(tmp_path), "mcp"], subprocess.PIPE
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    hello = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": client})
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as server:
        server.stdin.write(b"%s\n%s\n" % (DEEP, hello.encode()))
        server.stdin.flush()
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 7)
    assert (reply["result"]["serverInfo"]["name"], server.returncode) == ("secondsource", 0)
