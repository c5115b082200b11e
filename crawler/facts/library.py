"""The current pages, sorted into documents, with the mentions that may be quoted from them."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

from crawler.facts import documents
from crawler.facts.mentions import Mention, mentions
from crawler.pages.settings import Source
from crawler.reading import scope
from crawler.text.model import Text

# Of one publisher's copies of a document, the first is read whole and the next for what it adds.
_COPIES_KEPT = 2
_SKETCH = 6
_TYPOGRAPHY = re.compile(r"""[\s"'`\\‘’“”‑–—-]|\.\.\.|…""")


@dataclass(frozen=True, eq=False)
class Page:
    url: str
    source: Source
    document: str
    runs: "array[int]"


class Library:
    def __init__(
        self, listed: Sequence[tuple[str, Source]], text_of: Callable[[str], Text], sources: Sequence[Source]
    ) -> None:
        self.pages: dict[str, Page] = {}
        self.mentions: list[Mention] = []
        self.originals: dict[str, list[str]] = {}  # the crawled pages that each page is declared to copy
        self._different: dict[tuple[str, str], bool] = {}
        self._by_sketch: dict[int, list[Page]] = defaultdict(list)
        originals = {url: documents.originals(url, sources) for url, _ in listed}
        addresses = {documents.address(url): url for url in sorted(originals, key=len, reverse=True)}
        crawled = {c.of for s in sources for c in s.copies if any(url.startswith(c.of) for url in originals)}
        kept: Counter[tuple[str, str, str]] = Counter()
        quoted: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        # Official originals first, so that they are the copies that are kept.
        for url, source in sorted(
            listed, key=lambda page: (not page[1].official, len(originals[page[0]]), page[0])
        ):
            text = text_of(url)
            page = self._place(url, source, text, documents.declared_document(url, sources))
            edition = (page.document, str(scope.shown(scope.of_page(url, text.body[:200]))), source.publisher)
            kept[edition] += 1
            if kept[edition] > _COPIES_KEPT:
                continue
            found = mentions(url, text, skipping=quoted[edition])

            for address, prefix in originals[url]:
                if prefix in crawled:
                    # What a copy has and its original lacks is lag, also when the original is gone.
                    original = addresses.get(address)
                    wordings = _wordings(original, text_of(original)) if original else set()
                    found = [mention for mention in found if _letters(mention.text) in wordings]
            self.originals[url] = [
                addresses[address] for address, _ in originals[url] if address in addresses
            ]
            quoted[edition].update(mention.text for mention in found)
            self.pages[url] = page
            self.mentions += found
        self._date_by_names()

    def different(self, a: Mention, b: Mention) -> bool:
        """Judged pair by pair: a page that bundles two documents does not make them one."""
        first, second = self.pages[a.url], self.pages[b.url]
        if first.document == second.document:
            return False
        key = (min(a.url, b.url), max(a.url, b.url))
        if key not in self._different:
            self._different[key] = documents.overlap(first.runs, second.runs) < documents.COPY_OVERLAP
        return self._different[key]

    def _place(self, url: str, source: Source, text: Text, declared: str) -> Page:
        """Pages that are alike share their smallest hashes, so only those are compared."""
        runs = documents.runs(text)
        sketch = nsmallest(_SKETCH, runs)
        alike = Counter(page for run in sketch for page in self._by_sketch[run][:20])
        for other, _ in alike.most_common(3):
            similar_size = 2 * min(len(runs), len(other.runs)) > max(len(runs), len(other.runs))
            if similar_size and documents.overlap(runs, other.runs) >= documents.COPY_OVERLAP:
                return Page(url, source, other.document, runs)
        page = Page(url, source, declared, runs)
        for run in sketch:
            self._by_sketch[run].append(page)
        return page

    def _date_by_names(self) -> None:
        """A name that only one version's documents use dates any passage that uses it."""
        versions: dict[str, set[str]] = defaultdict(set)
        for mention in self.mentions:
            for value, shape in mention.statement.values.items():
                if shape in ("header", "field") and "version" in mention.scope:
                    versions[value] |= mention.scope["version"]
        if len(set().union(*versions.values())) < 2:
            return
        for index, mention in enumerate(self.mentions):
            own = (versions.get(value, set()) for value in mention.statement.values)
            dates = frozenset().union(*(found for found in own if len(found) == 1))
            if len(dates) == 1 and "version" not in mention.scope:
                self.mentions[index] = replace(mention, scope={**mention.scope, "version": dates})


def _wordings(url: str, text: Text) -> set[str]:
    return {_letters(mention.text) for mention in mentions(url, text)}


def _letters(passage: str) -> str:
    """Copies differ in quotation marks, dashes and spacing."""
    return _TYPOGRAPHY.sub("", passage)
