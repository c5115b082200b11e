"""The proxy and the certificate authorities in force.

They belong to the process, and are not passed from call to call, so that no request can forget them.
"""

import atexit
import os
import ssl
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import certifi

from crawler.web.settings import NetworkSettings

_settings = NetworkSettings()
_replaced: dict[str, str | None] = {}  # what `export` found in the environment
_bundles: dict[str, Path] = {}
_exporting = threading.Lock()


def use(settings: NetworkSettings) -> None:
    global _settings
    with _exporting:
        if settings == _settings:
            return
        _settings = settings
        while _replaced:
            name, value = _replaced.popitem()
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


def for_child() -> dict[str, Any]:
    return {**_settings.model_dump(mode="json"), "proxy": _proxy()}


def proxy_for(host: str, port: int) -> str | None:
    proxy, spared = _proxy(), {"no": ",".join(_settings.no_proxy)}
    return None if proxy is None or proxy_bypass_environment(f"{host}:{port}", spared) else proxy


def is_proxy(host: str) -> bool:
    return urlsplit(_proxy() or "").hostname == host


def tls() -> ssl.SSLContext | bool:
    """The system's authorities, and those of `ca_file`. True stands for the system's alone."""
    return _context(_settings.certificates) if _settings.ca_file else True


def export() -> None:
    """Call this before using a library that has its own client: those read only the environment."""
    with _exporting:
        wanted: dict[str, str] = {}
        if proxy := _proxy():
            wanted = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ",".join(_settings.no_proxy)}
            wanted |= {name.upper(): value for name, value in wanted.items()}
        if _settings.ca_file:
            bundle = str(_bundle(_settings.certificates))
            wanted |= {"SSL_CERT_FILE": bundle, "REQUESTS_CA_BUNDLE": bundle}
        if wanted:
            wanted["HF_HUB_DISABLE_XET"] = "1"  # that transfer has yet another client, outside Python
        for name, value in wanted.items():
            _replaced.setdefault(name, os.environ.get(name))
            os.environ[name] = value


def _proxy() -> str | None:
    return _settings.proxy.get_secret_value() if _settings.proxy else None


@cache
def _context(certificates: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(cadata=certificates)
    return context


def _bundle(certificates: str) -> Path:
    """The variables replace the public authorities, so the file must hold those too."""
    # A cleaner of temporary files may have taken it from a server that has run for weeks.
    if certificates not in _bundles or not _bundles[certificates].exists():
        public = map(ssl.DER_cert_to_PEM_cert, _context(certificates).get_ca_certs(binary_form=True))
        with tempfile.NamedTemporaryFile("w", prefix="secondsource-", suffix=".pem", delete=False) as file:
            file.write("\n".join([certifi.contents(), *public, certificates]))
        _bundles[certificates] = Path(file.name)
        atexit.register(Path(file.name).unlink, missing_ok=True)
    return _bundles[certificates]
