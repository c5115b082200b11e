"""Sitemaps and llms.txt, told apart from pages by their content."""

import html
import re
import zlib

from crawler._decoding import decode
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.web.addresses import resolve

# Patterns, not an XML parser: they expand no entities, and forgive the broken sitemaps that are common.
_SITEMAP = re.compile(r"\s*+(?:<[?!][^<]*+){0,9}<(?:\w+:)?(?:urlset|sitemapindex)\b")
_LOCATION = re.compile(r"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*+(?:<!\[CDATA\[\s*+([^\s\]]++)|([^\s<]++))")
_LINK = re.compile(r"""\]\(\s*+<?([^\s)>]{1,2000}+)|(https?://[^\s<>)\]"']++)""")
_ENTRY = re.compile(r"\s*+(?:[-*+]\s++\[[^\]]*+\]\(|(?:[-*+]\s++)?https?://\S++\s*+$)")


def listed(fetched: Fetched, max_bytes: int, *, is_start: bool) -> list[str] | None:
    """The addresses in a listing, or None if this is not one."""
    raw = _gunzip(fetched.body, max_bytes) if fetched.body.startswith(b"\x1f\x8b") else fetched.body
    text = decode(raw, "utf-8")
    opening = text[:2048]
    if _SITEMAP.match(opening):
        found = _LOCATION.findall(text)
        targets = [verbatim or html.unescape(escaped) for verbatim, escaped in found]
    elif opening.lstrip().startswith("<") or not (is_start or is_named_listing(fetched.url)):
        return None
    elif is_named_listing(fetched.url) or _mostly_entries(text):
        targets = [linked or bare.rstrip(".,;:") for linked, bare in _LINK.findall(text)]
    else:
        return None
    return list(filter(None, (resolve(fetched.url, target) for target in targets)))


def is_named_listing(url: str) -> bool:
    return url.endswith(("/llms.txt", ".xml", ".xml.gz"))


def _mostly_entries(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith(("#", ">"))]
    return 3 * sum(1 for line in lines if _ENTRY.match(line)) > 2 * len(lines)


def _gunzip(raw: bytes, max_bytes: int) -> bytes:
    try:
        plain = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(raw, max_bytes + 1)
    except zlib.error as error:
        raise FetchFailed("it is a damaged gzip file") from error
    if len(plain) > max_bytes:
        raise FetchFailed(f"it unpacks to more than {max_bytes:,} bytes (crawl.max_bytes)")
    return plain
