"""uvicorn's HTTP parser, with a limit on the request's head and our error shape for what it cannot read."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.http.responses import error_response
from store.errors import SecondsourceError

MAX_HEAD_BYTES = 64 * 1024


class BoundedProtocol(HttpToolsProtocol):
    """httptools alone would buffer an endless address or header before any middleware saw the request."""

    url = b""
    _in_head = False
    _head_bytes = 0

    def data_received(self, data: bytes) -> None:
        # Fed in pieces, so that one read can neither hide a long head nor add a body's bytes to a short one.
        for start in range(0, len(data), 4096):
            piece = data[start : start + 4096]
            super().data_received(piece)
            if self._in_head and not self.transport.is_closing():
                self._head_bytes += len(piece)
                if self._head_bytes >= MAX_HEAD_BYTES:
                    limit = f"The request line and headers are larger than {MAX_HEAD_BYTES} bytes."
                    self._refuse(SecondsourceError("request_head_too_large", limit))
            if self.transport.is_closing():
                return

    def on_message_begin(self) -> None:
        self._in_head, self._head_bytes = True, 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_head = False
        super().on_headers_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(SecondsourceError("invalid_http", "The request is not valid HTTP/1.1."))

    def _refuse(self, error: SecondsourceError) -> None:
        body = bytes(error_response(error, self.url.partition(b"?")[0].decode("latin-1")).body)
        head = b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
        self.transport.write(b"%scontent-length: %d\r\n\r\n%s" % (head, len(body), body))
        self.transport.close()
