"""Turn a request into documents, and check it. Nothing is fetched."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from api.briefs.findings import Citation, Findings
from api.files import read_text
from api.tools.factcheck._judge import Judge
from api.tools.factcheck.check import check
from api.tools.factcheck.documents import Document
from api.tools.factcheck.request import (
    MAX_MARKUP,
    MAX_SOURCE_CHARS,
    GivenSource,
    LocalSource,
    parse,
    too_large,
)
from crawler.reading import lexicon
from crawler.text.extract import Unreadable, extract
from crawler.text.model import Text
from store import snapshots
from store.clock import iso
from store.database import Store
from store.errors import SecondsourceError

MAX_HTML_CHARS = 2_000_000  # of one local HTML file, most of which is not text

_WRAPPED_LINE = re.compile(r"[\w,] *\r?\n *[a-z]")
_NEW_LINE = re.compile(r"(?<=[^\n,|])\n(?=[A-Z0-9\"“(][^\n|]*$)", re.MULTILINE)
_FIELD_LINE = re.compile(r"(?<=[\w%)])\n(?=[A-Z][^\n:.|]{0,60}: )")
_UNFINISHED = lexicon.FUNCTION_WORDS | lexicon.DETERMINERS | lexicon.CONDITIONS.keys() | {"that"}


def check_input(
    value: Any, open_store: Callable[[], Store], folder: Path | None = None, *, judge: Judge | None = None
) -> Findings:
    """Blocks until it is done. Sources may be files only if `folder` says where paths start."""
    request = parse(value, files=folder is not None)
    given = "".join(source.text or "" for source in request.sources)
    _within_limit(len(given))
    if (markup := sum(map(given.count, "\n[<*_`~"))) > MAX_MARKUP:
        raise too_large(
            f"The sources hold {markup:,} line breaks and markup signs; the limit is {MAX_MARKUP:,}."
        )
    documents: list[Document] = []
    for source in request.sources:
        documents.append(_document(source, open_store, folder))
        _within_limit(sum(len(document.text.body) for document in documents))
    return check(request.text, documents, request.required, judge=judge)


def inline(name: str, text: str, filename: str = "") -> Document:
    """A source given as plain text, Markdown or HTML."""
    html = filename.lower().endswith((".html", ".htm"))
    if text.lstrip().startswith("%PDF-"):
        problem = f"Source {name}: a PDF is binary. Send its text, or use `check DRAFT --source FILE`."
        raise SecondsourceError("unreadable_source", problem)
    raw = (text if html else _with_paragraphs(text)).encode(errors="replace")
    try:
        extracted = extract(raw, "text/html" if html else "text/markdown", "")
    except Unreadable as error:
        raise SecondsourceError("unreadable_source", f"Source {name}: {error}.") from error
    return Document(Citation(source=name), extracted)


def _with_paragraphs(text: str) -> str:
    """Markdown would run lines together, which is right only for text that was wrapped."""
    wrapped = 5 * len(_WRAPPED_LINE.findall(text)) > text.count("\n") - 2 * text.count("\n\n")
    return (_FIELD_LINE if wrapped else _NEW_LINE).sub(_line_end, text)


def _line_end(end: re.Match[str]) -> str:
    last = end.string[max(end.start() - 20, 0) : end.start()].rpartition(" ")[2]
    return "\n" if last in _UNFINISHED else "\n\n"


def _document(source: GivenSource, open_store: Callable[[], Store], folder: Path | None) -> Document:
    if source.url is not None:
        return _stored(source.id, source.url, open_store())
    if isinstance(source, LocalSource) and source.path and folder:
        text = read_text((folder / source.path).absolute())
        if not text.strip():
            raise SecondsourceError("unreadable_source", f"Source {source.id}: {source.path} is empty.")
        if not source.path.lower().endswith((".html", ".htm")):
            _within_limit(len(text))
        elif len(text) > MAX_HTML_CHARS:
            raise too_large(f"{source.path} has {len(text):,} characters; the limit is {MAX_HTML_CHARS:,}.")
        return inline(source.id, text, source.path)
    return inline(source.id, source.text or "")


def _stored(name: str, url: str, store: Store) -> Document:
    page = snapshots.snapshot(store, url.partition("#")[0])
    if page is None:
        problem = f"Source {name}: {url} is not in the snapshot store, and nothing is fetched. Give its text."
        raise SecondsourceError("source_not_stored", problem, status=422)
    origin = Citation(
        source=name, url=page.url, body_sha256=page.body_sha256, retrieved_at=iso(page.last_success_at)
    )
    return Document(origin, Text.restore(*snapshots.text_parts(store, page.version_id)))


def _within_limit(characters: int) -> None:
    if characters > MAX_SOURCE_CHARS:
        raise too_large(
            f"The sources hold {characters:,} characters or more; the limit is {MAX_SOURCE_CHARS:,}."
        )
