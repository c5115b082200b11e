"""Writing Atom feeds (RFC 4287)."""

import re
import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def new_feed(key: str, title: str, updated: str, address: str, page: str) -> Element:
    """`key` is whatever tells this feed from every other, for good."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, key, title, updated)
    add(SubElement(feed, "author"), "name", "secondsource")
    add(feed, "link", rel="self", href=address)
    add(feed, "link", href=page)
    return feed


def add_entry(feed: Element, key: str, title: str, updated: str, page: str, term: str) -> Element:
    entry = SubElement(feed, "entry")
    _describe(entry, key, title, updated)
    add(entry, "link", href=page)
    add(entry, "category", term=term)
    return entry


def add(parent: Element, tag: str, text: str = "", **attributes: str) -> None:
    child = SubElement(
        parent, tag, {name: _NOT_XML.sub("\ufffd", value) for name, value in attributes.items()}
    )
    child.text = _NOT_XML.sub("\ufffd", text)


def written(feed: Element) -> bytes:
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _describe(element: Element, key: str, title: str, updated: str) -> None:
    add(element, "id", uuid.uuid5(uuid.NAMESPACE_URL, key).urn)
    add(element, "title", title, type="text")
    add(element, "updated", updated)
