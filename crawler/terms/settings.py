"""The [terms] section. With no catalogue and no probe, nothing is collected."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from crawler.web.addresses import split_url
from store.settings import Duration, Section


def _url(url: str) -> str:
    try:
        split_url(url)
    except ValueError as error:
        raise ValueError(f"the URL {error}") from None
    return url


_Url = Annotated[str, AfterValidator(_url)]


class Catalogue(Section):
    url: _Url = Field(repr=False)  # its query may hold a key
    page_size: int = Field(default=1000, ge=1, le=1000)
    max_listings: int = Field(default=100_000, ge=1)
    probe_listed: int = Field(default=0, ge=0)

    @property
    def address(self) -> str:
        """What evidence and logs call it."""
        return self.url.partition("?")[0]


class Probe(Section):
    url: _Url
    method: Literal["GET", "POST"] = "GET"


class TermsSettings(Section):
    every: str = "6h"
    delay: float = Field(default=0.25, ge=0, le=60)
    timeout: Duration = 15
    max_duration: Duration = 3600
    post_fallback: bool = False
    catalogues: tuple[Catalogue, ...] = ()
    probes: tuple[Probe, ...] = ()

    @property
    def enabled(self) -> bool:
        return bool(self.catalogues or self.probes)
