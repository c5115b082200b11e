"""One spelling for each address, so that a prefix check means what it says."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

MAX_LENGTH = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_KEPT = "%/:@!$&'()*+,;=?"


@lru_cache(maxsize=8192)
def normal(url: str) -> str | None:
    """Without its fragment. None unless it is plain HTTP or HTTPS with no credentials."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        path, query = _escaped(parts.path), _escaped(parts.query)
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or "@" in parts.netloc or not re.fullmatch(r"[\w.:-]+", host):
        return None
    if "/." in path:
        path = urljoin("http://host/", f".{path}").removeprefix("http://host")
    # A server may decode %2F, or read a backslash as a slash, and so climb out of a prefix.
    if len(url) > MAX_LENGTH or ".." in re.split(r"[/\\;]", unquote(path)):
        return None
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    return f"{parts.scheme}://{authority}{path or '/'}{'?' if query else ''}{query}"


def resolve(base: str, target: str) -> str | None:
    """Where a link on the page at `base` leads."""
    # Navigation repeats on every page of a site, so a shorter base makes the cache hit.
    if target.startswith(("/", "http://", "https://")):
        return _joined(origin(base), target)
    return _joined(base, target)


def origin(url: str) -> str:
    """The scheme, host and port of a normal address."""
    return "/".join(url.split("/", 3)[:3])


@lru_cache(maxsize=8192)
def _joined(base: str, target: str) -> str | None:
    try:
        return normal(urljoin(base, target.strip()))
    except ValueError:
        return None


def _escaped(part: str) -> str:
    return _ESCAPE.sub(_plainest, quote(part, safe=_KEPT))


def _plainest(escape: re.Match[str]) -> str:
    character = unquote(escape[0])
    return character if re.fullmatch(r"[\w.~-]", character, re.ASCII) else escape[0].upper()
