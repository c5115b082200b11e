"""From a question to a stored brief: route, gather, judge, save."""

import math
import secrets
import time

from api.briefs import contract, routing
from api.briefs._needs import Service
from api.briefs.model import Brief, Draft, Question, QuoteEvidence
from api.briefs.onchain import onchain_answer, onchain_draft
from crawler.pages.settings import source_of
from store import briefs, readings
from store.clock import iso, parse_iso
from store.database import Store
from store.errors import SecondsourceError

_Block = tuple[str, int, str]  # chain, number and hash


class BriefMaker:
    def __init__(self, service: Service, origin: str | None = None) -> None:
        """`origin` is the service's public address, if one is configured."""
        self._service, self._origin = service, origin

    def route(self, question: str | None, type: str | None = None) -> Question:
        """Raises for a malformed or out-of-scope question. Fetches and stores nothing."""
        return routing.route(question, type, self._service.store)

    async def make(self, question: Question, origin: str | None = None) -> tuple[Brief, Draft]:
        """A judged brief, passing or not, that is not stored yet. `origin` is where it was asked for."""
        service, settings = self._service, self._service.settings
        # The wall clock is read first, so that no fetch begun after `arrived` bears an earlier time.
        arrived_at, arrived = iso(time.time()), time.monotonic()
        allowed = settings.limits.brief_deadline
        if question.type == "x402_spec":
            from api.briefs.spec import spec_draft  # on-chain answers need none of its imports

            live = service.live
            draft = await spec_draft(
                question.text,
                service.store,
                settings.sources,
                settings.crawl,
                live,
                arrived=arrived,
                deadline=time.monotonic() + allowed,  # the one-time imports are not the origin's delay
                models=settings.models,
            )
            answer = draft.claims[0].text if draft.claims else ""
        else:
            draft = await onchain_draft(
                question.type, service.poller, deadline=arrived + allowed, question=question.text
            )
            answer = onchain_answer(question.type, draft.claims)
        brief = contract.conclude(
            secrets.token_hex(16), question, answer, draft, arrived_at=arrived_at, is_official=self._official
        )
        if origin := self._origin or origin:
            brief = brief.model_copy(update={"url": f"{origin}/briefs/{brief.id}"})
        return brief, draft

    async def save(self, brief: Brief, *, paid: bool = False) -> str:
        """Returns its JSON. A paid brief is durable, kept for good, and hidden until store.briefs.release."""
        evidence = [item for claim in brief.claims for item in claim.evidence]
        quotes = [briefs.Quote(e.url, e.body_sha256, e.quote) for e in evidence if e.kind == "quote"]
        blocks: set[_Block] = {(e.chain, e.block, e.block_hash) for e in evidence if e.kind == "onchain"}
        created_at = parse_iso(brief.created_at)
        seconds = max(time.time() - created_at, 0)
        record = briefs.NewBrief(
            brief.id, created_at, brief.type, brief.status, seconds, brief.model_dump_json(), quotes
        )
        await self._service.store.submit(_save, self._service.store, record, blocks, paid)
        return record.json

    async def answer(self, question: str | None, type: str | None = None, origin: str | None = None) -> Brief:
        """A free brief, stored. One that failed is returned too."""
        brief, _ = await self.make(self.route(question, type), origin)
        await self.save(brief)
        return brief

    @staticmethod
    def not_verified(brief: Brief) -> SecondsourceError:
        return SecondsourceError(
            "brief_not_verified",
            f"The brief did not pass, so it is shown free. {' '.join(brief.fail_reasons)}",
            status=422,
            exit_code=1,
            charged=False,
            brief=brief.model_dump(mode="json"),
        )

    def _official(self, quote: QuoteEvidence) -> bool:
        source = source_of(quote.url, self._service.settings.sources)
        return source is not None and source.official and source.publisher == quote.publisher


def _save(store: Store, record: briefs.NewBrief, blocks: set[_Block], paid: bool) -> None:
    # Rounded up, so that most briefs on one block leave its row as it is and SQLite writes a page less.
    free_brief_at = None if paid else math.ceil(record.created_at)
    with store.write(durable=paid):
        briefs.add(store, record, paid=paid)
        for chain, block, block_hash in blocks:
            readings.keep(store, chain, block, block_hash, free_brief_at)
