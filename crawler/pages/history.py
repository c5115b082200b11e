"""Write findings into a page's history. A bad fetch never replaces a good snapshot."""

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from crawler.pages.download import meta_refresh
from crawler.pages.finding import Finding, assess, comparable, edit_between, raw_key
from crawler.pages.settings import Source, source_of
from crawler.web.addresses import normal
from store import changes, snapshots
from store.database import Store
from store.errors import SecondsourceError
from store.snapshots import Attempt, Page

# "skipped" is an address that is not a page: it never worked, or was removed before.
Outcome = Literal["added", "edited", "moved", "removed", "unchanged", "suspect", "failed", "skipped"]


class Recorded(NamedTuple):
    outcome: Outcome
    url: str
    version_id: int | None = None  # the one that holds the text that was fetched
    error: str | None = None


def record(store: Store, finding: Finding) -> Recorded:
    """One transaction, so that a validator is never saved without its version."""
    with store.write():
        visit, fetched = finding.visit, finding.fetched
        page = snapshots.page_by_id(store, visit.page.id) if visit.page else snapshots.page(store, visit.url)
        overtaken = _identity(page) != _identity(visit.page)
        if page and overtaken and fetched and fetched.status == 200:
            # A crawl and a live fetch met on this page, so judge again against what the other stored.
            finding, overtaken = assess(store, visit._replace(page=page), fetched), False
        if page and (overtaken or finding.at < (page.last_success_at or 0) <= time.time()):
            return _outdated(store, page, finding)
        if page is None:
            if finding.version is None:
                return Recorded("skipped", visit.url, error=finding.error)
            page = snapshots.add_page(store, visit.url, visit.source, finding.at)
        after, recorded = (_bad if finding.error else _good)(store, page, finding)
        _save(store, page, after._replace(source=visit.source, last_attempt_at=finding.at), finding.at)
        snapshots.add_attempt(store, page.id, Attempt(finding.at, visit.via, recorded.outcome, finding.error))
        return recorded


def accept(store: Store, url: str) -> Recorded:
    """Make the version that is held as suspect the page's good one."""
    with store.write():
        page = snapshots.page(store, normal(url) or "")
        if page is None:
            raise SecondsourceError("not_found", f"No page has the address {url}.", status=404)
        if page.suspect_id is None:
            raise SecondsourceError("nothing_held", f"{url} has no suspect version to accept.", status=409)
        held, now = snapshots.version(store, page.suspect_id), time.time()
        snapshots.clear_suspicion(store, held.id)
        outcome: Outcome = "added"
        if page.version_id is None or page.status == "removed":
            changes.add(store, page.id, "added", "material", "the operator accepted it", None, held.id, now)
        elif edit := edit_between(*comparable(store, snapshots.version(store, page.version_id), held)):
            outcome, reason = "edited", f"{edit[1]}; accepted by the operator"
            changes.add(store, page.id, "edited", edit[0], reason, page.version_id, held.id, now)
        else:
            outcome = "unchanged"
        # The page may have been fetched, and found suspect, many times since the version was stored.
        seen_at = page.last_attempt_at if page.status == "suspect" else held.fetched_at
        after = _healthy(page, held.id, seen_at)
        if page.status == "failing":
            after = after._replace(status=page.status, error=page.error, misses=page.misses)
        _save(store, page, after._replace(raw_key=None, etag=None, last_modified=None), now)
        return Recorded(outcome, page.url, held.id)


def retire_unlisted(store: Store, sources: Sequence[Source]) -> None:
    """Pages that no source allows any more would otherwise be reported as stale for ever."""
    unlisted = [known.page_id for known in snapshots.current(store) if source_of(known.url, sources) is None]
    reason, now = "no configured source allows it", time.time()
    with store.write():
        for page in filter(None, (snapshots.page_by_id(store, page_id) for page_id in unlisted)):
            changes.add(store, page.id, "removed", "minor", reason, page.version_id, None, now)
            _save(store, page, page._replace(status="removed", error=reason), now)


def retire_signposts(store: Store) -> None:
    """Extractor 1 stored a meta refresh as a page. It was none, so its going is no change."""
    for version in snapshots.read_by(store, "1"):
        page = snapshots.page_by_id(store, version.page_id)
        if page and meta_refresh(version.url, version.content_type, snapshots.raw(store, version)):
            _save(store, page, page._replace(status="removed", error="it only redirects"), time.time())


def _identity(page: Page | None) -> tuple[str, int | None] | None:
    return (page.url, page.version_id) if page else None


def _outdated(store: Store, page: Page, finding: Finding) -> Recorded:
    """A later fetch has been recorded, and stands. A brief may still quote this one, so its text is kept."""
    if finding.error:
        return Recorded("failed", finding.visit.url, error=finding.error)
    if finding.version and finding.visit.via == "live":
        return Recorded("unchanged", page.url, snapshots.add_version(store, page.id, finding.version))
    return Recorded("unchanged", page.url, page.version_id)


def _bad(store: Store, page: Page, finding: Finding) -> tuple[Page, Recorded]:
    page = page._replace(error=finding.error)
    if finding.gone and not finding.suspect:
        page = page._replace(suspect_id=None)
    elif finding.version and not (finding.gone and page.status == "removed"):
        page = page._replace(suspect_id=snapshots.add_version(store, page.id, finding.version))
    if page.version_id is None or page.status == "removed":
        return page, Recorded("skipped", page.url, error=finding.error)
    # Only crawls count, or a burst of briefs could remove a page during one bad minute.
    if finding.visit.via == "crawl":
        page = page._replace(misses=page.misses + 1 if finding.gone else 0)
        if finding.gone and page.misses >= finding.gone:
            reason = f"{finding.error}, on {page.misses} crawls in a row"
            changes.add(store, page.id, "removed", "material", reason, page.version_id, None, finding.at)
            return page._replace(status="removed"), Recorded("removed", page.url)
    if finding.suspect:
        return page._replace(status="suspect"), Recorded("suspect", page.url, error=finding.error)
    return page._replace(status="failing"), Recorded("failed", page.url, error=finding.error)


def _good(store: Store, page: Page, finding: Finding) -> tuple[Page, Recorded]:
    old_id, at = page.version_id, finding.at
    outcome: Outcome = "unchanged"
    if finding.moved_to and finding.moved_to != page.url:
        if snapshots.page(store, finding.moved_to):
            reason = f"moved to {finding.moved_to}, which has a history of its own"
            changes.add(store, page.id, "moved", "minor", reason, old_id, old_id, at)
            return page._replace(status="removed", error=reason), Recorded("moved", page.url, error=reason)
        outcome, reason = "moved", f"moved from {page.url}"
        snapshots.save_page(store, page := page._replace(url=finding.moved_to))
        changes.add(store, page.id, "moved", "minor", reason, old_id, old_id, at)
    if finding.baseline:
        old_id = snapshots.add_version(store, page.id, finding.baseline)
    new_id = snapshots.add_version(store, page.id, finding.version) if finding.version else old_id
    if old_id is None or page.status == "removed":
        outcome, reason = "added", "the page is back" if old_id else "a new page"
        changes.add(store, page.id, "added", "material", reason, None, new_id, at)
    elif finding.edit:
        outcome = "edited"
        changes.add(store, page.id, "edited", *finding.edit, old_id, new_id, at)
    return _with_validators(_healthy(page, new_id, at), finding), Recorded(outcome, page.url, new_id)


def _healthy(page: Page, version_id: int | None, at: float) -> Page:
    return page._replace(
        version_id=version_id, suspect_id=None, status="fresh", last_success_at=at, error=None, misses=0
    )


def _with_validators(page: Page, finding: Finding) -> Page:
    fetched = finding.fetched
    if finding.links is not None:
        page = page._replace(links=snapshots.pack_links(finding.links))
    # A live fetch of the same bytes leaves them alone: for a repository's file, the ETag is its blob hash.
    if fetched is None or fetched.status != 200 or (finding.visit.via == "live" and finding.text is None):
        return page
    key = raw_key(fetched, finding.visit.selection)
    if fetched.url != page.url:  # a temporary redirect, so the validators are another address's
        return page._replace(raw_key=key, etag=None, last_modified=None)
    return page._replace(raw_key=key, etag=fetched.etag, last_modified=fetched.last_modified)


def _save(store: Store, before: Page, after: Page, at: float) -> None:
    snapshots.save_page(store, after if after.status == before.status else after._replace(since=at))
