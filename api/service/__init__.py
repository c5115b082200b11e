"""The parts of a running service, wired together. Each is built, and imported, on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from api.config.settings import Settings
from crawler.web import _network
from store.database import Store

if TYPE_CHECKING:
    from api.briefs.maker import BriefMaker
    from api.payment.gate import Gate
    from api.service._outlook import Outlooks
    from crawler.chain.poller import Poller
    from crawler.pages.live import LiveFetcher


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        _network.use(settings.network)
        self.store = Store(settings.store.path)

    @cached_property
    def live(self) -> "LiveFetcher":
        from crawler.pages.live import LiveFetcher

        return LiveFetcher(self.store, self.settings.crawl, self.settings.sources)

    @cached_property
    def poller(self) -> "Poller":
        from crawler.chain.poller import Poller

        return Poller(self.store, self.settings.chains)

    @cached_property
    def briefs(self) -> "BriefMaker":
        from api.briefs.maker import BriefMaker

        payment = self.settings.payment
        return BriefMaker(self, payment.public_url if payment else None)

    @cached_property
    def outlooks(self) -> "Outlooks":
        from api.service._outlook import Outlooks

        return Outlooks(self, self.briefs)

    @cached_property
    def gate(self) -> "Gate | None":
        if self.settings.payment is None:
            return None
        from api.payment.gate import Gate

        return Gate(self.store, self.settings.payment, self.settings.chains)

    async def close(self) -> None:
        """Await this on the event loop that used the service."""
        for name in ("outlooks", "gate", "poller", "live"):
            if part := vars(self).get(name):
                await part.close()
        self.store.close()
