"""Leave in a tree what a reader can see: put streamed text in its place, and take hidden text out."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

MAIN = "main, [role=main]"

# React's calls: $RC and $RR name the place and then the content, and $RS the other way round.
_STREAMED = re.compile(r"""\$R([CRS])\(\s*["']([^"']{1,80})["']\s*,\s*["']([^"']{1,80})["']""")
_NEVER_SHOWN = (
    "[hidden]:not([hidden=until-found i], [hidden='{false}']), dialog:not([open]), [popover], datalist, "
    "noembed, noframes, rp, video, audio, title"
)
_MAYBE_HIDDEN = (
    "[style], [class*=hid], [class*=none], [class~=invisible], [class*=sr-only], [class*=screen-reader], "
    "[classname*=hidden]"
)
_HIDING_STYLE = re.compile(
    r"(?:^|;)(?:display:none|(?:content-)?visibility:(?:hidden|collapse)|font-size:(?:0|0?\.0+)[a-z%]*"
    r"|(?:(?:margin-)?(?:left|top)|text-indent):-\d{4,}\w*|clip:rect\([01px,]+\)"
    r"|clip-path:inset\((?:50|100)%\))(?:!important)?(?:;|$)"
)
_CLEAR = re.compile(
    r"(?:^|;)(?:opacity:(?:0%?|0?\.0+)|color:(?:transparent|(?:rgb|hsl)a\((?:[^,()]+,){3}0\)))(?:!important)?(?:;|$)"
)
_CLIPPED = re.compile(r"(?:^|;)(?:max-)?(?:height|width):0[a-z]*(?:;|$)")
_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden"}
_HIDING_CLASSES |= {"visuallyhidden", "screen-reader-text"}
# As in "hidden md:block": hidden on a phone only.
_SHOWING_CLASS = re.compile(r"(?:\S+:|d-(?:sm|md|lg|x+l)-)(?:block|flex|grid|inline|table|contents|visible)")
_RULE = re.compile(r"([^{}]*+)([{}])")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_MOST_RULES = 200


def place_streamed(tree: LexborHTMLParser) -> None:
    """Do what React's inline scripts do, which move late content out of hidden elements."""
    calls = [call for script in tree.css("script") for call in _STREAMED.findall(script.text())]
    for mark in tree.css("template[data-sid]"):  # the same calls, for a site that allows no inline script
        calls.append(("C", mark.attrs.get("data-bid") or mark.attrs.get("data-pid"), mark.attrs["data-sid"]))
    by_id = {node.id: node for node in tree.css("[id]")} if calls else {}
    for kind, first, second in calls:
        place, content = by_id.pop(first, None), by_id.pop(second, None)
        if kind == "S":
            place, content = content, place
        if place is None or content is None or place.tag != "template" or content in ancestors(place):
            continue
        drop(_fallback(place))
        while (child := content.first_child) is not None:
            place.insert_before(child, move=True)


def hidden(root: LexborNode, sheets: str) -> list[LexborNode]:
    """A tab's panel is one click away, so it is not hidden. `sheets` is the page's own CSS."""
    found = root.css(_NEVER_SHOWN) + [node for node in root.css(_MAYBE_HIDDEN) if _hides(node)]
    if sheets:
        hiding, showing = _display_rules(sheets)
        if ruled := set(_matching(root, hiding)):
            found += ruled.difference(_matching(root, showing))
    if not found:
        return found
    # A page that is hidden whole is waiting for a script to show it.
    mains = set(root.css(MAIN))
    whole = {*mains, *ancestors(next(iter(mains)))} if len(mains) == 1 else {root}
    return [node for node in found if node not in whole and node.attributes.get("role") != "tabpanel"]


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def drop(nodes: Iterable[LexborNode]) -> None:
    # Detached, not destroyed: one of these may hold another.
    for node in nodes:
        node.decompose(recursive=False)


def _fallback(place: LexborNode) -> list[LexborNode]:
    """What is shown meanwhile: all up to the comment that closes this boundary, if it opens one."""
    shown: list[LexborNode] = []
    depth, node = 0, place.next if "B:" in (place.id or "") else None
    while node is not None:
        mark = (node.comment_content or "") if node.is_comment_node else ""
        depth += mark.startswith("$") - (mark == "/$")
        if depth < 0:
            return shown
        shown.append(node)
        node = node.next
    return []


def _hides(node: LexborNode) -> bool:
    attributes = node.attributes
    names = attributes.get("class") or attributes.get("classname") or ""
    if not _HIDING_CLASSES.isdisjoint(names.split()) and not _SHOWING_CLASS.search(names[:2000]):
        return True
    return _style_hides(attributes.get("style") or "")


@lru_cache(maxsize=512)
def _style_hides(style: str) -> bool:
    style = "".join(_COMMENT.sub("", style).lower().split())
    if _HIDING_STYLE.search(style):
        return True
    if re.search("transform|transition|animation|background-clip", style):  # about to fade or slide in
        return False
    return bool(_CLEAR.search(style) or ("overflow:hidden" in style and _CLIPPED.search(style)))


@lru_cache(maxsize=4)
def _display_rules(sheets: str) -> tuple[list[str], list[str]]:
    """The selectors that hide on every screen, and those that show on any."""
    hiding, showing = [], []
    opened: list[str] = []
    for words, brace in _RULE.findall(_COMMENT.sub("", sheets) + "}"):
        if brace == "{":
            opened.append(words.rpartition(";")[2].strip())
        elif opened:
            selector, style = opened.pop(), "".join(words.lower().split())
            if _HIDING_STYLE.search(style):
                hiding += [] if opened else [selector]
            elif "display:" in style or "visibility:" in style:
                showing.append(selector)
    return hiding[:_MOST_RULES], showing[: 10 * _MOST_RULES]


def _matching(root: LexborNode, selectors: list[str]) -> Iterator[LexborNode]:
    for selector in selectors:
        try:
            yield from root.css(selector)
        except SelectolaxError:  # such as a pseudo-element, which holds no text of the page
            continue
