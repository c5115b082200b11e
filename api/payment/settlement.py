"""Take a pending sale to its end: through the facilitator, and failing that, by asking the chain."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from x402.schemas import PaymentPayload, PaymentRequirements

from api.payment.facilitator import Facilitator, unavailable
from api.payment.lookup import Lookup
from store import sales
from store.database import Store
from store.errors import StoreError
from store.sales import Sale

log = logging.getLogger(__name__)


class Settler:
    """Both calls return the sale as it then stands: settled, expired or still pending.

    `settle` raises if the facilitator would not take the request. The payment may then be sent again.
    """

    def __init__(self, store: Store, facilitator: Facilitator, lookup: Lookup) -> None:
        self._store = store
        self._facilitator = facilitator
        self._lookup = lookup

    async def settle(self, sale: Sale, payload: PaymentPayload, terms: PaymentRequirements) -> Sale:
        outcome = await self._facilitator.settle(payload, terms)
        if outcome.paid and outcome.transaction:
            return await self._settled(sale, outcome.transaction)
        log.warning("The facilitator did not confirm sale %d (%s).", sale.id, outcome.reason)
        if outcome.turned_away:
            if transaction := (await self._lookup.find(sale)).transaction:
                return await self._settled(sale, transaction)
            await self._record(sales.turn_away, sale, outcome.reason, time.time())
            raise unavailable(outcome.reason)
        await self._record(sales.leave_pending, sale, outcome.transaction, outcome.reason, outcome.failure)
        return await self.resolve(
            replace(
                sale, transaction_hash=outcome.transaction, reason=outcome.reason, failure=outcome.failure
            )
        )

    async def resolve(self, sale: Sale) -> Sale:
        finding = await self._lookup.find(sale)
        if finding.transaction:
            return await self._settled(sale, finding.transaction)
        if finding.expired:
            await self._record(sales.expire, sale, time.time())
            log.info("Sale %d expired without a charge.", sale.id)
            return replace(sale, state="expired")
        # Neither is enough alone: a facilitator may give up too soon, and a node may lag.
        if finding.obstacle and sale.failure == "reported":
            await self._record(sales.leave_pending, sale, sale.transaction_hash, finding.obstacle, "plain")
            return replace(sale, reason=finding.obstacle, failure="plain")
        return sale

    async def _settled(self, sale: Sale, transaction: str) -> Sale:
        now = time.time()
        await self._record(sales.settle, sale, transaction, now)
        log.info("Sale %d settled in %s.", sale.id, transaction)
        return replace(sale, state="settled", transaction_hash=transaction, resolved_at=now)

    async def _record(self, step: Callable[..., None], sale: Sale, *details: object) -> None:
        """A full or locked store must not keep a result from a buyer who has paid.

        The sale is already stored as pending, so a later look-up records what this could not.
        """
        try:
            await self._store.submit(step, self._store, sale, *details)
        except StoreError as error:
            log.error("Sale %d stays pending in the ledger: %s", sale.id, error)
