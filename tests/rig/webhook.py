"""A loopback webhook for Apprise's json:// service."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "hook-key-4f9a1c77"


class Webhook:
    """`received` holds what it accepted and `refused` the rest. It accepts while `status` is 200."""

    def __init__(self, tls=None):
        self.status, self.received, self.refused = 200, [], []
        self.open = threading.Event()
        self.open.set()
        self.called = threading.Event()
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.called.set()
                hook.open.wait()
                status = hook.status
                (hook.received if status == 200 else hook.refused).append(message)
                self.send_response(status)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"json{'s' if tls else ''}://127.0.0.1:{self._server.server_port}/{KEY}"

    @property
    def titles(self):
        return [message["title"] for message in self.received]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()
