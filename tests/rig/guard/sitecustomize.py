"""Refuses every connection and name look-up that leaves this machine.

Python imports this in each child process, through PYTHONPATH. A refusal is also written to the file
that LOOPBACK_GUARD_LOG names, so that the test fails even when the product catches the error.
"""

import ipaddress
import os
import sys


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refused_host(event, args):
    """The host that an audit event would reach, unless it is this machine."""
    host = None
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname") and args[0] not in ("", "0.0.0.0", "::"):
        host = args[0]
    return None if host is None or is_loopback(host) else host


def guard(event, args):
    if event.startswith("socket.") and (host := refused_host(event, args)):
        with open(os.environ.get("LOOPBACK_GUARD_LOG", os.devnull), "a") as log:
            log.write(f"{event} {host}\n")
        raise PermissionError(f"tests may only reach loopback, not {host}")


sys.addaudithook(guard)
