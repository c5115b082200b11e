"""The spider for GitHub: resolve the commit, list its tree, and fetch only the blobs that changed."""

import json
import re
import time
from collections.abc import Iterator
from functools import partial

from scrapy import Request

from crawler.pages import _asking, finding
from crawler.pages.fetched import Fetched, FetchFailed, Gone
from crawler.pages.finding import Finding
from crawler.pages.settings import Source, source_of
from crawler.pages.spider import Answer, PageSpider
from store import snapshots

_PAGE_ENDINGS = (".md", ".mdx", ".markdown")
_DATA_ENDINGS = (".json", ".yaml", ".yml", ".pdf")
_TREE_BYTES = 16 * 2**20  # GitHub cuts a listing off at 7 MB


class RepositorySpider(PageSpider):
    name = "repositories"

    def first_requests(self) -> Iterator[Request]:
        for source in self.sources:
            # robots.txt is for pages. Here it would cost one of the 60 requests that an hour allows.
            yield self.ask(_asking.commit(source), partial(self._resolved, source), robots=False)

    def _resolved(self, source: Source, answer: Answer) -> Iterator[Request]:
        try:
            commit = _commit(_body(answer))
        except FetchFailed as failure:
            self._unlisted(source, _asking.commit(source).url, failure)
            return
        ask = _asking.api(
            source, f"git/trees/{commit}?recursive=1", "application/vnd.github+json", _TREE_BYTES
        )
        yield self.ask(ask, partial(self._listed, source, commit, ask.url), robots=False)

    def _listed(self, source: Source, commit: str, listing: str, answer: Answer) -> Iterator[Request]:
        try:
            tree, truncated = _tree(_body(answer), source.paths)
        except FetchFailed as failure:
            self._unlisted(source, listing, failure)
            return
        blobs: dict[str, str | None] = {
            url: blob
            for path, blob in sorted(tree.items())
            if source_of(url := source.file_url(path), self.crawl.sources) is source
        }
        known, recorder = self._known(source), self.crawl.recorder
        if truncated:
            recorder.note(
                source, "GitHub cut the listing short: nothing was removed, and new files may be missed."
            )
            blobs = dict.fromkeys(known) | blobs
        for url in known - blobs.keys():
            self._fail(source, url, FetchFailed("it is no longer in the repository", Gone.PLAINLY))
        room = max(self.crawl.settings.max_pages - len(known), 0)
        for url in [url for url in blobs if url not in known][room:]:
            recorder.note(source, f"Discovery stopped at {self.crawl.settings.max_pages} (crawl.max_pages).")
            del blobs[url]
        for url, blob in blobs.items():
            visit = self.visit(url, source)
            if (
                blob
                and visit.page
                and visit.page.etag == blob
                and finding.can_revalidate(visit.page, source.selection)
            ):
                recorder.add(Finding(visit, time.time()))
                continue
            # Pinned, because the raw host caches the moving branch for minutes.
            pinned = source.file_url("", commit) + url.removeprefix(source.file_url(""))
            ask = _asking.page(source, pinned, lambda _: False)
            yield self.ask(ask, partial(self._fetched, source, url, blob))

    def _fetched(self, source: Source, url: str, blob: str | None, answer: Answer) -> list[Request]:
        if isinstance(answer, FetchFailed):
            self._fail(source, url, answer)
        elif failure := answer.failure():
            # Only a whole listing can say that a file is gone.
            self._fail(source, url, FetchFailed(str(failure)))
        else:
            fetched: Fetched = answer._replace(url=url, etag=blob, last_modified=None)
            vanished = partial(self.crawl.recorder.vanished, source)
            found = finding.assess(self.crawl.store, self.visit(url, source), fetched, vanished)
            self.crawl.recorder.add(found)
        return []

    def _unlisted(self, source: Source, url: str, failure: FetchFailed) -> None:
        for known in self._known(source):
            self._fail(source, known, FetchFailed(f"its repository could not be listed: {failure}"))
        self.crawl.recorder.fail(source, url, str(failure))

    def _fail(self, source: Source, url: str, failure: FetchFailed) -> None:
        self.crawl.recorder.add(finding.failed(self.visit(url, source), failure, time.time()))

    def _known(self, source: Source) -> set[str]:
        pages = snapshots.current(self.crawl.store)
        return {page.url for page in pages if source_of(page.url, self.crawl.sources) is source}


def _body(answer: Answer) -> bytes:
    if isinstance(answer, FetchFailed):
        raise answer
    if failure := answer.failure():
        raise failure
    return answer.body


def _commit(body: bytes) -> str:
    found = re.match(rb'\s*(?:\{\s*"sha"\s*:\s*")?([0-9a-f]{40,64})\b', body)
    if found is None:
        raise FetchFailed("its answer names no commit")
    return found[1].decode()


def _is_watched(path: str, paths: tuple[str, ...]) -> bool:
    """Only when it is named, since most of a repository's JSON is about building it."""
    return path.lower().endswith(_DATA_ENDINGS) and any(path == named.lstrip("/") for named in paths)


def _tree(body: bytes, paths: tuple[str, ...]) -> tuple[dict[str, str], bool]:
    """Each page's blob hash by path, and whether the listing was cut short."""
    try:
        listing = json.loads(body)
        return {
            entry["path"]: f"blob:{int(entry['sha'], 16):x}"
            for entry in listing["tree"]
            # A symbolic link's blob holds only the path that it points to.
            if entry["type"] == "blob" and entry.get("mode") != "120000"
            if entry["path"].lower().endswith(_PAGE_ENDINGS) or _is_watched(entry["path"], paths)
        }, bool(listing.get("truncated"))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise FetchFailed("its answer is not a tree listing") from error
