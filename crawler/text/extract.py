"""The one extractor, for crawls and live fetches: HTML, Markdown and MDX in, `Text` out."""

import codecs
import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.text.blocks import read_blocks
from crawler.text.markdown import to_html
from crawler.text.model import Text

# Raise this whenever the same bytes could give another body or layout.
EXTRACTOR_VERSION = "1"

# Struck-out text is here because its author has withdrawn it.
_NEVER_TEXT = (
    "script, style, template, noscript, svg, iframe, object, canvas, select, textarea, del, s, strike"
)
_CHROME = (
    "nav, footer, button, dialog, [hidden]:not([role=tabpanel]), [aria-hidden=true]:not([role=tabpanel]), "
    "[role=navigation], [role=contentinfo], [role=banner], [role=search], [role=dialog], [role=tablist], "
    "[style*='display:none']:not([role=tabpanel]), [style*='display: none']:not([role=tabpanel])"
)
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|docs?|main|top)[-_])?(?:nav(?:bar|igation)?|side-?bar|footer|toc|table-of-contents"
    r"|pagination|breadcrumbs?|cookies?(?:[-_]\w+)?|(?:context-)?menu|headerlink|sr-only|skip-link)(?:\s|$)",
    re.IGNORECASE,
)
_TEXT_TYPES = ("", "application/xhtml+xml", "application/octet-stream", "application/markdown")
_CHARSET = re.compile(rb"""charset=["']?([\w-]+)""", re.IGNORECASE)
_HTML_START = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*+|<!--.*?-->\s*+){0,9}<(?:!doctype html|html|head|body)\b", re.I | re.S
)


class Unreadable(ValueError):
    """The bytes are not a text page."""


def extract(raw: bytes, content_type: str, url: str) -> Text:
    return _read(*_parse(raw, content_type, url))


def extract_with_links(raw: bytes, content_type: str, url: str) -> tuple[Text, list[str]]:
    """Also every link target as written, those in the navigation included."""
    tree, is_html = _parse(raw, content_type, url)
    targets = [href for anchor in tree.css("a[href]") if (href := anchor.attributes.get("href"))]
    return _read(tree, is_html), targets


def _parse(raw: bytes, content_type: str, url: str) -> tuple[LexborHTMLParser, bool]:
    media_type = content_type.partition(";")[0].strip().lower()
    if not (media_type.startswith("text/") or media_type in _TEXT_TYPES):
        raise Unreadable(f"{media_type} is not a text page")
    source = _decode(raw, content_type)
    if "\0" in source[:4096] or source.startswith("%PDF-"):
        raise Unreadable("the content is binary, not a text page")
    named_markdown = urlsplit(url).path.lower().endswith((".md", ".mdx"))
    is_html = bool(_HTML_START.match(source[:4096])) or (
        "html" in media_type and (not named_markdown or source.lstrip().startswith("<"))
    )
    return LexborHTMLParser(source if is_html else to_html(source)), is_html


def _decode(raw: bytes, content_type: str) -> str:
    """Valid UTF-8 wins over any declaration, so that a dropped or wrong charset is not a change."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = _CHARSET.search(content_type.encode(errors="replace") + b" " + raw[:2048])
    charset = declared[1].decode().lower() if declared else "cp1252"
    try:
        text = raw.decode("cp1252" if charset in ("iso-8859-1", "latin1", "us-ascii") else charset, "replace")
    except (LookupError, UnicodeError):
        text = raw.decode("cp1252", "replace")
    return text.encode(errors="replace").decode()


def _read(tree: LexborHTMLParser, is_html: bool) -> Text:
    title = tree.css_first("title")
    fallback_title = title.text() if title else ""
    root = tree.body
    if root is None:
        return Text("", "", (), ())
    _drop(root.css(_NEVER_TEXT))
    return read_blocks(_content(root) if is_html else root, fallback_title)


def _content(body: LexborNode) -> LexborNode:
    """The part of a page that is its own, without what the site puts around every page."""
    mains = body.css("main, [role=main]")
    root = max(mains, key=lambda main: len(main.text())) if len(mains) > 1 else next(iter(mains), body)
    _drop([node for node in root.css(_CHROME) if node != root and not node.css_first("main, article")])
    named = [
        node
        for node in root.css(":is(div, ul, span, a, aside):is([id], [class])")
        if _CHROME_NAME.search(f"{node.id or ''} {node.attributes.get('class') or ''}")
    ]
    framing = [node for node in root.css("header, aside") if not mains or _mostly_links(node)]
    _drop(
        [node for node in named + framing if node != root and not node.css_first("h1, article, pre, table")]
    )
    articles = root.css("article")
    if len(articles) == 1 and 2 * len(articles[0].text()) > len(root.text()) and articles[0].css_first("h1"):
        return articles[0]
    return root


def _mostly_links(node: LexborNode) -> bool:
    return 2 * sum(len(anchor.text(strip=True)) for anchor in node.css("a")) > len(node.text(strip=True))


def _drop(nodes: list[LexborNode]) -> None:
    # Detached, not destroyed: one of these may hold another.
    for node in nodes:
        node.decompose(recursive=False)
