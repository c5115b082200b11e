"""The server process: its socket, its signals and uvicorn."""

import errno
import gc
import ipaddress
import logging
import signal
import socket
import threading

from api.config.settings import Settings
from store import upkeep
from store.errors import SecondsourceError

log = logging.getLogger(__name__)

# Long enough for a brief in flight to finish. A settlement that is cut off is reconciled after the restart.
_GRACE_SECONDS = 15
_REMEDIES = {
    errno.EADDRINUSE: "the port is already in use. Stop what holds it, or choose another with --port",
    errno.EACCES: "permission was denied. Choose a port above 1023 with --port",
    errno.EADDRNOTAVAIL: "this machine has no such address. Choose another with --host",
}


def serve(
    settings: Settings,
    host: str = "127.0.0.1",
    port: int = 8000,
    jobs: bool = True,
    *,
    access_log: bool = False,
) -> None:
    """Answer until SIGTERM or Ctrl-C, then stop every job and return."""
    # First, so that a port in use is found at once and early requests wait instead of being refused.
    with listen(host, port) as listener:
        import uvicorn

        from api.http import logs
        from api.http.app import create_app
        from api.http.protocol import BoundedProtocol

        logs.configure(settings)
        if jobs and settings.notify.urls:
            from schedules.notify import check_targets

            check_targets(settings.notify)
        address, port = listener.getsockname()[:2]
        loopback = ipaddress.ip_address(address).is_loopback
        app = create_app(settings, jobs=jobs, loopback=loopback)
        # Found now, a read-only store or a bad facilitator key is one clear message and not a failed start.
        upkeep.check_writable(app.state.service.store)
        _ = app.state.service.gate
        logged = logs.AccessLog(app)
        server = uvicorn.Server(
            uvicorn.Config(
                logged if access_log else app,
                loop="asyncio",
                http=BoundedProtocol,
                ws="none",
                lifespan="on",
                log_config=None,
                # uvicorn's access log would hold every question, refused ones too.
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        if threading.current_thread() is threading.main_thread():
            # uvicorn raises the signal again when it has stopped; with these, a clean stop exits 0.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        log.info("Serving on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        if settings.operator.token is None and (settings.payment or not loopback):
            log.warning("The console and the operator's routes are closed until operator.token is set.")
        # What is loaded by now lives for good; walking it in every full collection stalls requests.
        gc.freeze()
        server.run([listener])
        logged.flush()
        log.info("Stopped.")


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError) as error:
        problem = f"Cannot listen on {host!r}: it is not an address or a known host name. Check --host."
        raise SecondsourceError("cannot_listen", problem) from error
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    listener = None
    try:
        # asyncio turns off Nagle's delay only on sockets that name TCP as their protocol.
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(2048)
    except OSError as error:
        if listener:
            listener.close()
        code = "port_in_use" if error.errno == errno.EADDRINUSE else "cannot_listen"
        remedy = _REMEDIES.get(error.errno or 0, error.strerror)
        raise SecondsourceError(code, f"Cannot listen on {host}:{port}: {remedy}.") from error
    return listener
