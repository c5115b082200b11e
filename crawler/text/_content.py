"""Find the part of an HTML page that is its own, without what the site puts around every page."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode, SelectolaxError

from crawler.text._visible import MAIN, ancestors, drop
from crawler.text.model import Unreadable

_CHROME = (
    "nav, footer, button, dialog, [hidden]:not([role=tabpanel]), [aria-hidden=true]:not([role=tabpanel]), "
    "[role=navigation], [role=contentinfo], [role=banner], [role=search], [role=dialog], [role=tablist], "
    "[style*='display:none']:not([role=tabpanel]), [style*='display: none']:not([role=tabpanel])"
)
_MENUS = "nav, ul, form, button, dialog, [role=navigation], [role=search], [role=dialog], [aria-hidden=true]"
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|docs?|main|top)[-_])?(?:nav(?:bar|igation)?|side-?bar|footer|toc|table-of-contents"
    r"|pagination|breadcrumbs?|cookies?(?:[-_]\w+)?|(?:context-)?menu|headerlink|sr-only|skip-link)(?:\s|$)",
    re.IGNORECASE,
)


def find_content(body: LexborNode) -> tuple[LexborNode, list[LexborNode]]:
    """The content, with its chrome dropped, and what stood above it."""
    mains = body.css(MAIN)
    root = max(mains, key=lambda main: len(main.text())) if len(mains) > 1 else next(iter(mains), body)
    drop([node for node in root.css(_CHROME) if node != root and not node.css_first("main, article")])
    framing = [node for node in root.css("header, aside") if not mains or _mostly_links(node)]
    chrome = [
        node
        for node in _named(root) + framing
        if node != root and not node.css_first("h1, article, pre, table")
    ]
    headers = [node for node in framing if node.tag == "header" and node in chrome]
    drop(chrome)
    articles = root.css("article")
    if len(articles) == 1 and 2 * len(articles[0].text()) > len(root.text()) and articles[0].css_first("h1"):
        root = articles[0]
    return root, _without_menus([*_above(root, body), *headers])


def keep_only(body: LexborNode, selectors: tuple[str, ...]) -> list[LexborNode]:
    """Drop all else, and return what stood above. What holds a kept element stays, for its label."""
    kept = set(matching(body, selectors))
    if not kept:
        raise Unreadable(f"nothing in it matches {', '.join(selectors)} (keep)")
    holders: set[LexborNode] = set()
    for node in kept:
        holders.update(ancestors(node))
    pending = [] if body in kept else [body]
    above = list(_above(next(node for node in body.traverse() if node in kept), body))
    while pending:
        for child in list(pending.pop().iter(include_text=True)):
            if child in kept:
                # Or two kept words would run together.
                child.insert_after(" ")
            elif child in holders:
                pending.append(child)
            else:
                drop([child])
    return _without_menus(above)


def matching(root: LexborNode, selectors: tuple[str, ...]) -> Iterator[LexborNode]:
    for selector in selectors:
        try:
            yield from root.css(selector)
        except SelectolaxError as error:
            raise Unreadable(f"{selector!r} is not a CSS selector") from error


def _above(content: LexborNode, body: LexborNode) -> Iterator[LexborNode]:
    for holder in [content, *ancestors(content)]:
        if holder == body:
            return
        node = holder.prev
        while node is not None:
            if not node.is_comment_node:
                yield node
            node = node.prev


def _without_menus(nodes: list[LexborNode]) -> list[LexborNode]:
    found = []
    for node in nodes:
        menus = [*node.css(_MENUS), *_named(node)] if node.is_element_node else []
        if node not in menus:
            drop(menus)
            found.append(node)
    return found


def _named(root: LexborNode) -> list[LexborNode]:
    return [
        node
        for node in root.css(":is(div, ul, span, a, aside):is([id], [class])")
        if _CHROME_NAME.search(f"{node.id or ''} {node.attributes.get('class') or ''}")
    ]


def _mostly_links(node: LexborNode) -> bool:
    return 2 * sum(len(anchor.text(strip=True)) for anchor in node.css("a")) > len(node.text(strip=True))
