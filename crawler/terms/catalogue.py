"""Read a Bazaar catalogue, page by page. No I/O: the spider brings the pages."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from crawler.terms.challenge import load_json, parse_offers
from crawler.terms.dates import read_date
from crawler.terms.settings import Catalogue
from crawler.web.addresses import check_public_resource
from store.terms import UNDATED, Observation

_TEMPLATE = re.compile(r"/(?::|%7B|\*)", re.IGNORECASE)


class Listing(NamedTuple):
    observation: Observation
    method: str

    @property
    def can_probe(self) -> bool:
        # A stranger's listing must not be able to make us send a DELETE.
        return self.method in ("GET", "POST") and not _TEMPLATE.search(self.observation.resource)


class CatalogueReader:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.listings: dict[str, Listing] = {}
        self.skipped = 0
        self._offset = 0
        self._limit = catalogue.page_size
        self._last_items: list[Any] = []

    @property
    def next_url(self) -> str:
        own = dict(parse_qsl(self.catalogue.url.partition("?")[2], keep_blank_values=True))
        query = {"type": "http", **own, "limit": self._limit, "offset": self._offset}
        return f"{self.catalogue.address}?{urlencode(query)}"

    def read(self, body: bytes, now: float) -> bool:
        """Whether there is another page. A ValueError says why the rest cannot be read."""
        page = load_json(body)
        if not isinstance(items := _at(page, "items"), list):
            raise ValueError("its answer is not JSON with a list of items")
        if items and items == self._last_items:
            raise ValueError(f"it ignored offset={self._offset} and sent the same page again")
        self._last_items = items
        for item in items:
            self._keep(_listing(item, self.catalogue.address, now))
        # Catalogues cap the limit and round the offset down to a whole page, so step by their limit.
        stated, total = _at(page, "pagination", "limit"), _at(page, "pagination", "total")
        if isinstance(stated, int) and stated > 0:
            self._limit = stated
        self._offset += self._limit
        more = self._offset < total if isinstance(total, int) else len(items) >= self._limit
        if more and not items:
            raise ValueError(f"it sent an empty page before the last of its {total} listings")
        if more and self._offset >= self.catalogue.max_listings:
            raise ValueError(f"it has more than {self.catalogue.max_listings} listings (max_listings)")
        return more

    def _keep(self, listing: Listing | None) -> None:
        if listing is None:
            self.skipped += 1
            return
        # Pages shift while we read them, so a listing can come twice.
        known = self.listings.setdefault(listing.observation.resource, listing)
        if listing.observation.observed_at > known.observation.observed_at:
            self.listings[listing.observation.resource] = listing


def _listing(item: Any, source: str, now: float) -> Listing | None:
    resource = _at(item, "resource")
    if not isinstance(resource, str) or item.get("type", "http") != "http":
        return None
    try:
        check_public_resource(resource)
    except ValueError:
        return None
    try:
        observed_at = read_date(item.get("lastUpdated"), now)
    except ValueError:
        observed_at = UNDATED
    accepts = item.get("accepts")
    first = accepts[0] if isinstance(accepts, list) and accepts else None
    method = _at(item, "extensions", "bazaar", "info", "input", "method")
    method = method or _at(first, "outputSchema", "input", "method") or "GET"  # version 1's place
    observation = Observation(resource, "catalogue", source, observed_at, now, None, parse_offers(accepts))
    return Listing(observation, str(method).upper())


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
