"""What one fetch means for one page. This only reads the store, so the slow work holds no lock."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import xxhash

from crawler.pages.fetched import Fetched, FetchFailed, Gone
from crawler.pages.suspicion import Suspicion, suspect
from crawler.text import extract
from crawler.text.model import Text
from crawler.web.addresses import resolve
from store import bodies, snapshots
from store.database import Store
from store.snapshots import NewVersion, Page, Version

Via = Literal["crawl", "live"]


class Visit(NamedTuple):
    url: str
    source: str
    via: Via
    page: Page | None  # as it stood when the answer was judged


@dataclass(frozen=True)
class Finding:
    visit: Visit
    at: float
    fetched: Fetched | None = None
    error: str | None = None
    suspect: bool = False
    gone: Gone = Gone.NO
    text: Text | None = None  # None when the bytes were those of the last good fetch
    links: tuple[str, ...] | None = None
    version: NewVersion | None = None
    baseline: NewVersion | None = None  # the last good version, read again by a newer extractor
    edit: tuple[str, str] | None = None  # weight and reason
    moved_to: str | None = None


def raw_key(fetched: Fetched) -> str:
    """Equal keys mean equal text, so extraction can be skipped."""
    digest = xxhash.xxh3_128(f"{fetched.url} {fetched.content_type}\n".encode())
    digest.update(fetched.body)
    return f"{extract.EXTRACTOR_VERSION}:{digest.hexdigest()}"


def can_revalidate(page: Page) -> bool:
    """Whether "not modified" would prove that the stored text is still right."""
    current = (page.raw_key or "").startswith(f"{extract.EXTRACTOR_VERSION}:")
    return current and page.status in ("fresh", "failing")


def is_same_bytes(page: Page, fetched: Fetched) -> bool:
    return fetched.status == 200 and not fetched.moved and page.raw_key == raw_key(fetched)


def stored_text(store: Store, version_id: int) -> Text:
    return Text.restore(*snapshots.text_parts(store, version_id))


def failed(visit: Visit, failure: FetchFailed, at: float) -> Finding:
    return Finding(visit, at, error=str(failure), gone=failure.gone)


def read(fetched: Fetched) -> tuple[Text, tuple[str, ...]]:
    """The page's text, and every address that it links to."""
    try:
        text, targets = extract.extract_with_links(fetched.body, fetched.content_type, fetched.url)
    except extract.Unreadable as error:
        raise FetchFailed(str(error)) from error
    except Exception as error:
        # Any bytes can arrive. One page that trips the extractor must not end the crawl.
        raise FetchFailed(f"its text could not be extracted ({type(error).__name__})") from error
    addresses = (resolve(fetched.url, target) for target in targets if not target.startswith("#"))
    return text, tuple(dict.fromkeys(filter(None, addresses)))


def assess(
    store: Store, visit: Visit, fetched: Fetched, vanished: Callable[[str], Page | None] | None = None
) -> Finding:
    """`vanished` finds, by body hash, a page that has just gone: a new address may be where it went."""
    page, plain = visit.page, Finding(visit, fetched.started_at, fetched)
    if page and fetched.status == 304 and visit.via == "crawl" and can_revalidate(page):
        return plain
    if failure := fetched.failure():
        return failed(visit, failure, fetched.started_at)
    if page and is_same_bytes(page, fetched):
        return plain
    try:
        text, links = read(fetched)
    except FetchFailed as unreadable:
        return failed(visit, unreadable, fetched.started_at)
    found = replace(plain, text=text, links=links)
    if page is None and vanished and (page := vanished(text.sha256)):
        found = replace(found, visit=visit._replace(url=page.url, page=page), moved_to=fetched.url)
    if page and page.version_id:
        return _compare(store, found, fetched, text, snapshots.version(store, page.version_id))
    if suspicion := suspect(None, text, fetched.body):
        return _held(store, found, fetched, text, None, suspicion)
    return replace(found, version=_packed(store, fetched, text, None))


def _compare(store: Store, found: Finding, fetched: Fetched, text: Text, last: Version) -> Finding:
    old, baseline = _last_text(store, last)
    redirected = fetched.url != found.visit.url
    if redirected and not fetched.moved and snapshots.snapshot(store, fetched.url):
        # Kept as two pages, one document could confirm itself.
        suspicion = Suspicion(f"it redirects to another page, {fetched.url}", Gone.MAYBE)
        return _held(store, found, fetched, text, last, suspicion)
    # A title that is not in the body is the site's, like the rest of its chrome.
    same = replace(old, title=text.title) == text
    newly = fetched.url if redirected and fetched.url != last.url else None
    if not same and (doubt := suspect(old, text, fetched.body, newly)):
        return _held(store, found, fetched, text, last, doubt)
    if fetched.moved:
        found = replace(found, moved_to=fetched.url)
    if same and baseline is None:
        return replace(found, text=old)
    edit = None if same else edit_between(old, text)
    version = _packed(store, fetched, text, last)
    return replace(found, version=version, baseline=baseline if edit else None, edit=edit)


def edit_between(old: Text, new: Text) -> tuple[str, str] | None:
    """The weight and the reason, or None if a diff would show nothing."""
    # Most crawls find no edit, and need not load the diff.
    from crawler.text.diff import diff
    from crawler.text.weight import weigh

    return weigh(old, new) if old.body != new.body or diff(old, new).edits else None


def _last_text(store: Store, last: Version) -> tuple[Text, NewVersion | None]:
    """As today's extractor reads it, so that an upgrade is not taken for an edit."""
    if last.extractor == extract.EXTRACTOR_VERSION:
        return stored_text(store, last.id), None
    then = Fetched(last.url, 200, last.fetched_at, snapshots.raw(store, last), last.content_type)
    try:
        text = read(then)[0]
    except FetchFailed:
        text = stored_text(store, last.id)
    return text, _packed(store, then, text, last)


def _held(
    store: Store, found: Finding, fetched: Fetched, text: Text, last: Version | None, suspicion: Suspicion
) -> Finding:
    page = found.visit.page
    held = snapshots.version(store, page.suspect_id) if page and page.suspect_id else None
    # A challenge differs on every request, and briefs must not be able to fill the store with them.
    repeated = held is not None and (held.body_sha256 == text.sha256 or found.visit.via == "live")
    worth_keeping = not repeated and (last is not None or bool(text.body))
    version = (
        _packed(store, fetched, text, last)._replace(suspect=suspicion.reason) if worth_keeping else None
    )
    return replace(found, error=suspicion.reason, suspect=True, gone=suspicion.gone, version=version)


def _packed(store: Store, fetched: Fetched, text: Text, last: Version | None) -> NewVersion:
    return NewVersion(
        fetched.url,
        fetched.started_at,
        bodies.pack(store, "bodies", text.body.encode(), last.body_sha256 if last else None),
        bodies.pack(store, "layouts", text.layout().encode(), last.layout_sha256 if last else None),
        bodies.pack(store, "raws", fetched.body, last.raw_sha256 if last else None),
        fetched.content_type,
        extract.EXTRACTOR_VERSION,
    )
