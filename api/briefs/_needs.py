"""What briefs need from the service that wires them, said here so that they need not import it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from crawler.chain.poller import Poller
    from crawler.chain.settings import ChainsSettings
    from crawler.pages.live import LiveFetcher
    from crawler.pages.settings import CrawlSettings, Source
    from crawler.reading.settings import ModelSettings
    from store.database import Store


class Limits(Protocol):
    @property
    def brief_deadline(self) -> float: ...


class Settings(Protocol):
    @property
    def sources(self) -> "Sequence[Source]": ...
    @property
    def crawl(self) -> "CrawlSettings": ...
    @property
    def chains(self) -> "ChainsSettings": ...
    @property
    def models(self) -> "ModelSettings": ...
    @property
    def limits(self) -> Limits: ...


class Service(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def store(self) -> "Store": ...
    @property
    def live(self) -> "LiveFetcher": ...
    @property
    def poller(self) -> "Poller": ...
