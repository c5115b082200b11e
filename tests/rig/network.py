"""A company's network on loopback: an egress proxy, and a private certificate authority."""

import base64
import contextlib
import datetime
import ipaddress
import select
import socket
import socketserver
import ssl
import threading
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def private_tls(folder):
    """A server's context for 127.0.0.1 and seller.example, and the file with which to trust it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Private")
    names = [x509.DNSName("seller.example"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
    start, end = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, start, end)
    builder = builder.add_extension(x509.SubjectAlternativeName(names), False)
    pem, public, secret = serialization.Encoding.PEM, folder / "ca.pem", folder / "key.pem"
    public.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    secret.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(public, secret)
    return server, public


class Proxy(socketserver.ThreadingTCPServer):
    """Forwards to 127.0.0.1 alone, for those who log in. `asked` has the host:port of each connection."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.asked = []
        self.url = f"http://me:proxy%40key@127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        if not (line := self.rfile.readline().decode()):
            return None
        method, target, version = line.split()
        headers = b"".join(iter(lambda: self.rfile.readline().replace(b"\r\n", b"\n") or b"\n", b"\n"))
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        self.server.asked.append(url.netloc)
        if base64.b64encode(b"me:proxy@key") not in headers:
            return self._reply("407 Proxy Authentication Required")
        if url.hostname != "127.0.0.1":
            return self._reply("403 Forbidden")
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", url.port)) as origin:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                start = f"{method} {url._replace(scheme='', netloc='').geturl() or '/'} {version}\n"
                origin.sendall((start.encode() + headers + b"Connection: close\n\n").replace(b"\n", b"\r\n"))
            while data := (ready := select.select([self.connection, origin], [], [])[0][0]).recv(65536):
                (origin if ready is self.connection else self.connection).sendall(data)
        return None

    def _reply(self, status):
        self.wfile.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
