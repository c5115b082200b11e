"""Keep raised and lowered text from joining the number before it: exponents, cents and footnote marks."""

import re

from selectolax.lexbor import LexborNode

from crawler.text._formulas import grouped
from crawler.text._visible import drop

_CANDIDATES = (
    "sup, sub, [role=doc-noteref], [data-footnote-ref], a[href^='#'], a[class*=note], span:is([class*=sup], "
    "[class*=sub], [class*=note], [style*=vertical-align])"
)
_SHIFTED = re.compile(r"(?:^| |align-|vertical-align: ?)(su[pb])(?:er)?(?:script)?(?:$|[ ;])")
_NAMED_NOTE = re.compile(r"(?<![a-z])(?:(?:foot|end|side|margin)?note|ref|cit[ae]|fn)", re.IGNORECASE)
_NOTE_SIGNS = re.compile(r"\[[^\]]{1,20}\]|[*†‡§¶]+")
_NOTE_NUMBER = re.compile(r"\[?\d{1,3}(?:, ?\d{1,3})*\]?")
_AS_WRITTEN = re.compile(r"st|nd|rd|th|er|re|e|ème|[ºª°®©™$€£¥%]|TM|SM|[.,]\d+")
_PRICE = re.compile(r"[$€£]\d[\d,]*(\.?)$")


def rewrite_raised(root: LexborNode) -> None:
    # Last first, so that what is raised inside raised text is marked before it is read.
    for node in reversed(dict.fromkeys(root.css(_CANDIDATES))):
        attributes, tag = node.attributes, node.tag
        shifted = _SHIFTED.search(f"{attributes.get('class')} {attributes.get('style')}".lower())
        shift = tag if tag in ("sup", "sub") else shifted[1] if shifted and tag == "span" else None
        if shift:
            _rewrite_shifted(node, shift)
        elif tag in ("a", "span"):
            _rewrite_note(node)


def _rewrite_note(node: LexborNode) -> None:
    """One that a style sheet raises, or sets in the margin."""
    attributes = node.attributes
    declared = attributes.get("role") == "doc-noteref" or "data-footnote-ref" in attributes
    named = re.search("(?:foot|side|margin)-?note", attributes.get("class") or "")
    words, joined = node.text().strip(), _before(node)[-1:].strip()
    is_mark = _NOTE_NUMBER.fullmatch(words) or _NOTE_SIGNS.fullmatch(words)
    if declared or (is_mark and (named or (node.tag == "a" and joined and joined not in "([§#"))):
        # Inside a superscript, it takes that with it.
        drop([] if node.parent and node.parent.tag == "sup" else [node])
    elif named and words and joined:
        node.insert_before(" (")
        node.insert_after(")")


def _rewrite_shifted(node: LexborNode, shift: str) -> None:
    written, before = node.text(), _before(node)
    words, after = written.strip(), node.next.text()[:2] if node.next else ""
    price = _PRICE.search(before) if re.fullmatch(r"\d\d", words) else None
    if shift == "sup" and _is_note_mark(node, words, "" if price else before[-1:]):
        shown = ""
    elif price:
        shown = words if price[1] else f".{words}"
    elif (
        words.isdigit()
        and (after[:1] if shift == "sup" else before[-1:]) in ("/", "⁄")
        and _in_fraction(node)
    ):
        shown = f" {words}" if before[-1:].isdigit() else words
    # Apart from any word and of several words, it is only small print.
    elif words and not _AS_WRITTEN.fullmatch(words) and (before[-1:].strip() or len(words.split()) == 1):
        shown = ("^" if shift == "sup" else "_") + (f"({words})" if after[:1].isdigit() else grouped(words))
    else:
        return
    if shown.strip().isdigit():  # left in place, for the other half of its fraction to find
        node.insert_before(shown.removesuffix(words))
        return
    node.insert_before(shown + " " * written[-1:].isspace())
    drop([node])


def _in_fraction(node: LexborNode) -> bool:
    slash = node.next if node.tag == "sup" else node.prev
    other = slash and (slash.next if node.tag == "sup" else slash.prev)
    while other is not None and other.is_text_node and not other.text():
        other = other.next
    return bool(slash and len(slash.text()) == 1 and other and {node.tag, other.tag} == {"sup", "sub"})


def _before(node: LexborNode) -> str:
    before = node.prev
    words = before.text()[-20:] if before else ""
    # A currency sign is often in an element of its own.
    return before.prev.text()[-1:] + words if before and before.prev and words[:1].isdigit() else words


def _is_note_mark(node: LexborNode, words: str, before: str) -> bool:
    parent = node.parent
    in_link = parent is not None and parent.tag == "a" and parent.text().strip() == words
    link = parent if in_link else node.css_first("a[href]")
    # After a digit, a link to another page may be an exponent, and to drop that would change the number.
    linked = link is not None and (not before.isdigit() or "#" in (link.attributes.get("href") or "#"))
    named = _NAMED_NOTE.search(f"{node.id} {node.attributes.get('class')}")
    after_pause = before in tuple('.,;:!?%”"') and _NOTE_NUMBER.fullmatch(words)
    return bool(linked or named or after_pause or _NOTE_SIGNS.fullmatch(words)) and len(words) <= 22
