"""What one fetch means for one page. This only reads the store, so the slow work holds no lock."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import xxhash

from crawler.pages.fetched import Fetched, FetchFailed, Gone
from crawler.pages.settings import ACCEPT_AFTER, Source
from crawler.pages.suspicion import CONVERGED, MANY, Suspicion, alike, displaces, suspect
from crawler.text import extract
from crawler.text.model import Selection, Text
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
    rules: Source | None = None  # the source's settings

    @property
    def selection(self) -> Selection | None:
        return self.rules.selection if self.rules else None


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
    displaces: str | None = None  # the hash of the last good body, if the edit takes a part of it away


def raw_key(fetched: Fetched, selection: Selection | None = None) -> str:
    """Equal keys mean equal text, so extraction can be skipped."""
    digest = xxhash.xxh3_128(f"{fetched.url} {fetched.content_type}\n".encode())
    digest.update(fetched.body)
    return f"{_reader(selection)}:{digest.hexdigest()}"


def _reader(selection: Selection | None) -> str:
    selectors = f"+{xxhash.xxh3_64_hexdigest(ascii(tuple(selection)).encode())}" if selection else ""
    return extract.EXTRACTOR_VERSION + selectors


def can_revalidate(page: Page, selection: Selection | None = None) -> bool:
    """Whether "not modified" would prove that the stored text is still right."""
    current = (page.raw_key or "").startswith(f"{_reader(selection)}:")
    return current and page.status in ("fresh", "failing")


def is_same_bytes(page: Page, fetched: Fetched, selection: Selection | None = None) -> bool:
    return fetched.status == 200 and not fetched.moved and page.raw_key == raw_key(fetched, selection)


def stored_text(store: Store, version_id: int) -> Text:
    return Text.restore(*snapshots.text_parts(store, version_id))


def failed(visit: Visit, failure: FetchFailed, at: float) -> Finding:
    return Finding(visit, at, error=str(failure), gone=failure.gone)


def read(fetched: Fetched, selection: Selection | None = None) -> tuple[Text, tuple[str, ...]]:
    """The page's text, and every address that it links to."""
    try:
        text, targets = extract.extract_with_links(fetched.body, fetched.content_type, fetched.url, selection)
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
    if page and fetched.status == 304 and visit.via == "crawl" and can_revalidate(page, visit.selection):
        return plain
    if failure := fetched.failure():
        return failed(visit, failure, fetched.started_at)
    if page and is_same_bytes(page, fetched, visit.selection):
        return plain
    try:
        text, links = read(fetched, visit.selection)
    except FetchFailed as unreadable:
        return failed(visit, unreadable, fetched.started_at)
    found = replace(plain, text=text, links=links)
    if page is None and vanished and (page := vanished(text.sha256)):
        found = replace(found, visit=visit._replace(url=page.url, page=page), moved_to=fetched.url)
    if page and page.version_id:
        return _compare(store, found, fetched, text, snapshots.version(store, page.version_id))
    if suspicion := suspect(None, text, fetched.body) or _converged(store, visit, text, None):
        return _held(store, found, fetched, text, None, suspicion)
    return replace(found, version=_packed(store, fetched, text, None))


def _compare(store: Store, found: Finding, fetched: Fetched, text: Text, last: Version) -> Finding:
    old, baseline = _last_text(store, last, text.selection)
    redirected = fetched.url != found.visit.url
    if redirected and not fetched.moved and snapshots.snapshot(store, fetched.url):
        # Kept as two pages, one document could confirm itself.
        suspicion = Suspicion(f"it redirects to another page, {fetched.url}", Gone.MAYBE)
        return _held(store, found, fetched, text, last, suspicion)
    # A title that is not in the body is the site's, like the rest of its chrome.
    same = replace(old, title=text.title) == text
    newly = fetched.url if redirected and fetched.url != last.url else None
    doubt = None if same else suspect(old, text, fetched.body, newly)
    lost = not same and displaces(old, text)
    if (doubt.may_be_rewrite if doubt else lost) and _converged(store, found.visit, text, last):
        doubt = CONVERGED
    if doubt and not (doubt.may_be_rewrite and _is_true_rewrite(store, found.visit, old, text)):
        return _held(store, found, fetched, text, last, doubt)
    if fetched.moved:
        found = replace(found, moved_to=fetched.url)
    if same and baseline is None and last.extractor == extract.EXTRACTOR_VERSION:
        return replace(found, text=old)
    edit = None if same else edit_between(old, text, found.visit.rules.ignore if found.visit.rules else ())
    version = _packed(store, fetched, text, last)
    return replace(
        found,
        version=version,
        baseline=baseline if edit else None,
        edit=edit,
        displaces=last.body_sha256 if lost and edit else None,
    )


def _converged(store: Store, visit: Visit, text: Text, last: Version | None) -> Suspicion | None:
    """Whether this text is being held in place of other, different pages of the source too."""
    held = snapshots.held_bodies(store, visit.source, text.sha256)
    others = [(body, good) for body, good in held if last is None or good != last.body_sha256]
    if len(others) < MANY - 1:
        return None
    same = {body for body in {body for body, _ in others} if alike(bodies.body(store, body) or "", text.body)}
    return CONVERGED if len({good for body, good in others if body in same}) >= MANY - 1 else None


def _is_true_rewrite(store: Store, visit: Visit, old: Text, text: Text) -> bool:
    """It has lasted, or it is the page's own longer text, back after a notice that lasted."""
    assert visit.page is not None
    held = _held_version(store, visit.page)
    lasted = snapshots.times_held(store, held) if held and _repeats(store, held, text) else 0
    # Only crawls count, or a burst of briefs could accept a notice during one bad minute.
    wanted = visit.rules.accept_after if visit.rules else ACCEPT_AFTER
    if wanted == 1 or (visit.via == "crawl" and lasted + 1 >= wanted):
        return True
    good = (version for version in snapshots.versions(store, visit.page.id) if version.suspect is None)
    return len(text.body) > len(old.body) and any(version.body_sha256 == text.sha256 for version in good)


def _held_version(store: Store, page: Page | None) -> Version | None:
    return snapshots.version(store, page.suspect_id) if page and page.suspect_id else None


def _repeats(store: Store, held: Version, text: Text) -> bool:
    return held.body_sha256 == text.sha256 or alike(bodies.body(store, held.body_sha256) or "", text.body)


def edit_between(old: Text, new: Text, ignore: Sequence[str] = ()) -> tuple[str, str] | None:
    """The weight and the reason, or None if there is nothing to review."""
    # Most crawls find no edit, and need not load the diff.
    from crawler.text.diff import diff
    from crawler.text.weight import notice_meaning, weigh

    only_notices = replace(old, title=new.title, notices=new.notices) == new
    if only_notices and notice_meaning(old) == notice_meaning(new):
        return None
    return weigh(old, new, ignore) if old.body != new.body or diff(old, new).edits else None


def comparable(store: Store, old: Version, new: Version) -> tuple[Text, Text]:
    """Both read in one way, so that a new extractor or selector does not show as the publisher's edit."""
    before, after = stored_text(store, old.id), stored_text(store, new.id)
    if (old.extractor, before.selection) == (new.extractor, after.selection):
        return before, after
    return _last_text(store, old, after.selection)[0], _last_text(store, new, after.selection)[0]


def _last_text(store: Store, last: Version, selection: Selection | None) -> tuple[Text, NewVersion | None]:
    """As it would be read today, so that a new extractor or selector is not taken for an edit."""
    text = stored_text(store, last.id)
    if last.extractor == extract.EXTRACTOR_VERSION and text.selection == selection:
        return text, None
    then = Fetched(last.url, 200, last.fetched_at, snapshots.raw(store, last), last.content_type)
    try:
        text = read(then, selection)[0]
    except FetchFailed:
        return text, None
    return text, _packed(store, then, text, last)


def _held(
    store: Store, found: Finding, fetched: Fetched, text: Text, last: Version | None, suspicion: Suspicion
) -> Finding:
    held = _held_version(store, found.visit.page)
    # A challenge differs on every request, and briefs must not be able to fill the store with them.
    repeated = held is not None and (found.visit.via == "live" or _repeats(store, held, text))
    worth_keeping = not repeated and (last is not None or bool(text.body))
    return as_held(
        replace(found, version=_packed(store, fetched, text, last) if worth_keeping else None), suspicion
    )


def as_held(found: Finding, suspicion: Suspicion) -> Finding:
    version = found.version._replace(suspect=suspicion.reason) if found.version else None
    reason, gone = suspicion.reason, suspicion.gone
    return Finding(found.visit, found.at, found.fetched, reason, True, gone, found.text, found.links, version)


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
