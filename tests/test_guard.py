"""The guard itself. Its audit events are raised by hand, so that a broken guard still reaches nothing."""

import subprocess
import sys

import pytest

# Reserved for documentation.
OUTSIDE = [
    ("socket.connect", (None, ("192.0.2.1", 443))),
    ("socket.connect", (None, ("2001:db8::1", 443, 0, 0))),
    ("socket.sendto", (None, ("192.0.2.1", 53))),
    ("socket.getaddrinfo", ("host.invalid", 443, 0, 0, 0)),
    ("socket.getaddrinfo", (b"localhost.invalid", 443, 0, 0, 0)),
    ("socket.gethostbyname", ("host.invalid",)),
]


def refusals(guard_log):
    """Taken out of the log, where they would fail this test."""
    lines = guard_log.read_text().splitlines()
    guard_log.write_text("")
    return lines


@pytest.mark.parametrize(("event", "arguments"), OUTSIDE)
def test_anything_but_loopback_is_refused_and_logged(guard_log, event, arguments):
    with pytest.raises(PermissionError, match="only reach loopback"):
        sys.audit(event, *arguments)
    assert [line.split()[0] for line in refusals(guard_log)] == [event]


def test_loopback_is_allowed(guard_log):
    for host in ("127.0.0.1", "127.0.0.2", "::1", "localhost"):
        sys.audit("socket.connect", None, (host, 80))
        sys.audit("socket.getaddrinfo", host, 80, 0, 0, 0)
    assert refusals(guard_log) == []


def test_a_grandchild_is_guarded_even_if_it_swallows_the_error(guard_log, tmp_path):
    inner = "import sys\ntry: sys.audit('socket.connect', None, ('192.0.2.1', 443))\nexcept OSError: pass"
    outer = f"import subprocess, sys; subprocess.run([sys.executable, '-P', '-c', {inner!r}], check=True)"
    subprocess.run([sys.executable, "-P", "-c", outer], check=True, cwd=tmp_path)
    assert refusals(guard_log) == ["socket.connect 192.0.2.1"]
