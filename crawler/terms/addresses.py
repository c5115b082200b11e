"""Which URLs can name a resource, and which addresses are public."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

MAX_URL_LENGTH = 2048

_CHARACTER = r"(?:[A-Za-z0-9._~!$&'()*+,;=:@/-]|%[0-9A-Fa-f]{2})"
_URL = re.compile(
    rf"(?i:https?)://(?:[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*\.?|\[[0-9A-Fa-f:.]+\])(?::[0-9]{{1,5}})?"
    rf"(?:/{_CHARACTER}*)?(?:\?(?:{_CHARACTER}|\?)*)?",
    re.ASCII,
)
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
# Resolvers read 127.1 and 0x7f.1 as addresses, so a name may not end in a number.
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
# Other IPv6 ranges are local or unassigned, or wrap an IPv4 address that may be local.
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_SIX_TO_FOUR = ipaddress.ip_network("2002::/16")


def split_url(url: str) -> SplitResult:
    """Any HTTP(S) URL without credentials or a fragment. The ValueError completes "The URL ..."."""
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"is longer than {MAX_URL_LENGTH} characters")
    if not url.lower().startswith(("https://", "http://")):
        raise ValueError("must start with https://")
    if "#" in url:
        raise ValueError("must not have a fragment")
    if "@" in re.split(r"[/?]", url)[2]:
        raise ValueError("must not hold credentials")
    if not _URL.fullmatch(url):
        raise ValueError("is malformed, or holds a character that must be percent-encoded")
    try:
        parts = urlsplit(url)
        if parts.port != 0:
            return parts
    except ValueError:
        pass
    raise ValueError("has an invalid host or port")


def check_public_resource(url: str) -> None:
    """Public HTTPS with no query, judged by spelling alone. Raises ValueError as `split_url` does."""
    parts = split_url(url)
    if parts.scheme != "https":
        raise ValueError("must start with https://")
    if "?" in url:
        raise ValueError("must not have a query")
    host = (parts.hostname or "").rstrip(".")
    if ":" in host or _NUMBER.fullmatch(host.rpartition(".")[2]):
        public = is_public_address(host)
    else:
        public = "." in host and not host.endswith(_LOCAL_SUFFIXES)
    if not public:
        raise ValueError("must name a public host")


def is_public_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    if address.version == 6 and (address not in _GLOBAL_UNICAST or address in _SIX_TO_FOUR):
        return False
    return address.is_global and not address.is_multicast
