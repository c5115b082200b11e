"""Sell a JSON result for one x402 payment, over any transport: charged if and only if delivered.

match terms → claim (payer, nonce) → verify → produce → store durably → settle → deliver
"""

import asyncio
import json
import logging
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from eth_utils.address import to_checksum_address
from x402.schemas import PaymentPayload, PaymentRequirements
from x402.schemas import PaymentRequired as Challenge

from api.payment import authorization, discovery, refusals
from api.payment.authorization import Authorization, Unacceptable
from api.payment.discovery import Transport
from api.payment.facilitator import Facilitator
from api.payment.lookup import Lookup
from api.payment.offer import Delivery, Goods, Offer, Outage, PaymentRequired, Purchase, digest
from api.payment.settings import PaymentSettings, dollars
from api.payment.settlement import Settler
from api.payment.wire import Wire
from crawler.chain.settings import ChainsSettings
from store import sales
from store.database import Store
from store.errors import SecondsourceError, StoreError
from store.sales import Order, Sale

log = logging.getLogger(__name__)

HungUp = Callable[[], Awaitable[bool]]

_LEASE_MARGIN = 30.0  # seconds that a worker may overrun before its claim can be taken over
_CLOSING_SECONDS = 5.0
_WATCH_SECONDS = 600  # a declined sale is looked up for this long, and then only once it has lapsed


class Gate:
    def __init__(self, store: Store, settings: PaymentSettings, chains: ChainsSettings) -> None:
        self._store = store
        self._settings = settings
        self._wire = Wire()
        self._facilitator = Facilitator(settings, self._wire)
        self._lookup = Lookup(settings, chains, self._wire)
        self._settler = Settler(store, self._facilitator, self._lookup)
        self.has_nodes = self._lookup.has_nodes
        self._selling: set[asyncio.Task[Delivery]] = set()

    async def challenge(self, offer: Offer, transport: Transport, *, v1: bool = False) -> PaymentRequired:
        """The answer to an unpaid request. `v1` says that it came with a version 1 payment."""
        if v1:
            problem = Unacceptable("unsupported_x402_version", authorization.EXPECTED_VERSION)
        else:
            place = '_meta["x402/payment"]' if transport == "mcp" else "the PAYMENT-SIGNATURE header"
            message = f"This costs {dollars(offer.price)} in USDC. Send an x402 v2 payment in {place}."
            problem = Unacceptable("payment_required", message)
        return await self._challenge(offer, transport, problem)

    async def sell(
        self, purchase: Purchase, payment: object, transport: Transport, hung_up: HungUp
    ) -> Delivery:
        """The settled result, or an error. Call `delivered` once the buyer has been sent it."""
        # Its own task, so that a cancelled request cannot stop a sale between settling and recording.
        task = asyncio.create_task(self._sell(purchase, payment, transport, hung_up))
        self._selling.add(task)
        task.add_done_callback(self._selling.discard)
        try:
            return await asyncio.shield(task)
        except Unacceptable as problem:
            raise await self._challenge(purchase.offer, transport, problem) from None

    async def delivered(self, delivery: Delivery) -> None:
        try:
            await self._store.submit(sales.mark_delivered, self._store, delivery.sale_id, time.time())
        except StoreError as error:
            log.error("Sale %d was delivered, but is not marked so: %s", delivery.sale_id, error)

    async def reconcile(self) -> dict[str, int]:
        """Look up every pending sale, and drop the claims of workers that died."""
        counts = {"settled": 0, "expired": 0, "pending": 0}
        for sale in sales.unresolved(self._store):
            if sale.state == "claimed":
                if not _is_busy(sale):
                    await self._store.submit(sales.abandon, self._store, sale)
            elif not (
                _is_declined(sale) and sale.created_at + _WATCH_SECONDS < time.time() < sale.valid_before
            ):
                found = await self._settler.resolve(sale)
                counts[found.state] += not _is_declined(found)
        return counts

    async def problems(self) -> list[str]:
        """What would stop a sale now, or leave an unclear one unresolved."""
        found = [await self._lookup.problem()]
        try:
            await self._facilitator.rehearse()
        except SecondsourceError as error:
            found.insert(0, error.message)
        return [problem for problem in found if problem]

    async def close(self) -> None:
        if self._selling:
            await asyncio.wait(self._selling, timeout=_CLOSING_SECONDS)
        for task in self._selling:
            task.cancel()
        await asyncio.gather(*self._selling, return_exceptions=True)
        await self._wire.close()

    async def _challenge(self, offer: Offer, transport: Transport, problem: Unacceptable) -> PaymentRequired:
        challenge = Challenge(
            resource=discovery.resource(offer, transport, self._settings.public_url),
            accepts=[await self._facilitator.terms(offer)],
            extensions=discovery.extensions(offer, transport),
        )
        details = {**challenge.model_dump(exclude_none=True), **problem.details, "charged": False}
        message = problem.message
        if offer.outlook:
            details["outlook"] = self._settings.public_url + offer.outlook
            if problem.code == "payment_required":
                message += (
                    f" To learn first, free, whether it is likely to pass: GET {offer.outlook}QUESTION."
                )
        return PaymentRequired(problem.code, message, **details)

    async def _sell(
        self, purchase: Purchase, payment: object, transport: Transport, hung_up: HungUp
    ) -> Delivery:
        offer, signed = purchase.offer, authorization.read(payment)
        request = digest(offer.item, purchase.request)

        def same(sale: Sale) -> bool:
            # The signature covers neither the URL nor the question, so the ledger binds them.
            return (sale.payment_sha256, sale.request_sha256) == (signed.sha256, request)

        def reclaimable(sale: Sale) -> bool:
            return same(sale) and (sale.state == "failed" or (sale.state == "claimed" and not _is_busy(sale)))

        # A resend comes before the terms: it must work after a price change, and with the facilitator down.
        known = sales.find(self._store, signed.payer, signed.nonce)
        if known is not None and not same(known):
            raise refusals.bound_elsewhere()
        if known is not None and not reclaimable(known):
            return await self._resend(known)
        if known is not None and known.hang_ups >= self._settings.failed_per_day:
            raise refusals.worn_out(known)

        terms = await self._matching_terms(offer, signed)
        order = Order(
            payer=signed.payer,
            nonce=signed.nonce,
            payment_sha256=signed.sha256,
            request_sha256=request,
            item=offer.item,
            network=terms.network,
            asset=terms.asset.lower(),
            pay_to=signed.pay_to,
            amount=signed.amount,
            valid_before=signed.valid_before,
        )
        lease = _lease(self._settings.verify_timeout + offer.work_seconds)
        sale = await self._store.submit(sales.claim, self._store, order, time.time(), lease, reclaimable)
        if sale is None:
            raise refusals.in_use()
        # Facilitators catalogue these fields, so they are ours and not what the buyer sent.
        listed = {
            "accepted": terms,
            "resource": discovery.resource(offer, transport, self._settings.public_url),
            "extensions": discovery.extensions(offer, transport),
        }
        payload = signed.payload.model_copy(update=listed)
        try:
            await self._verify(payload, terms)
            goods = await self._produce(sale, purchase, hung_up)
            result = json.dumps(goods.result, ensure_ascii=False, separators=(",", ":"))
            lease = _lease(self._settings.settle_timeout)
            if not await self._store.submit(sales.hold, self._store, sale, result, goods.brief_id, lease):
                raise refusals.in_use()
        except Exception:
            with suppress(StoreError):  # the lease will end the claim
                await self._store.submit(sales.abandon, self._store, sale)
            raise
        sale = await self._settler.settle(
            replace(sale, state="pending", brief_id=goods.brief_id), payload, terms
        )
        return _delivery(sale, result)

    async def _matching_terms(self, offer: Offer, signed: Authorization) -> PaymentRequirements:
        terms = await self._facilitator.terms(offer)
        pays_us = (signed.pay_to, signed.amount) == (terms.pay_to.lower(), offer.price)
        if not (pays_us and self._facilitator.matches(signed.payload, terms)):
            raise Unacceptable("payment_terms_mismatch", "The payment is not for the terms in `accepts`.")
        # Facilitators accept an authorization with 6 s left, which could lapse while we work.
        needed = self._facilitator.seconds_needed(offer)
        if signed.valid_before < time.time() + needed:
            message = f"The authorization must be valid for at least {needed:g} s more. Sign a new one."
            raise Unacceptable("payment_expires_too_soon", message)
        return terms

    async def _verify(self, payload: PaymentPayload, terms: PaymentRequirements) -> None:
        if reason := await self._facilitator.objection(payload, terms):
            message = f"The facilitator rejected the payment ({reason})."
            raise Unacceptable("payment_invalid", message, reason=reason)

    async def _produce(self, sale: Sale, purchase: Purchase, hung_up: HungUp) -> Goods:
        store, cap = self._store, self._settings.failed_per_day if purchase.capped else None
        if cap and len(sales.failures(store, sale.payer, time.time())) >= cap:
            raise self._capped(sale)
        if await hung_up():
            raise refusals.hung_up()
        try:
            goods = await purchase.produce()
        except SecondsourceError as error:
            if error.status != 422:
                raise
            # Counted again here, because many payments at once all pass the first check.
            cap = None if isinstance(error, Outage) else cap
            if await store.submit(sales.fail, store, sale, error.code, time.time(), cap):
                raise
            raise self._capped(sale) from None
        if await hung_up():
            await store.submit(sales.fail, store, sale, sales.HUNG_UP, time.time(), cap)
            if goods.brief_id:
                await store.submit(sales.discard_brief, store, goods.brief_id)
            raise refusals.hung_up()
        return goods

    def _capped(self, sale: Sale) -> SecondsourceError:
        now = time.time()
        failures = sales.failures(self._store, sale.payer, now) or [now - sales.DAY]
        return refusals.capped(failures, self._settings.failed_per_day, now)

    async def _resend(self, sale: Sale) -> Delivery:
        if sale.state == "pending":
            sale = await self._settler.resolve(sale)
        if sale.state == "claimed" or (sale.state == "pending" and _is_busy(sale)):
            raise refusals.in_use()
        if sale.state == "settled" and sale.resolved_at is not None:
            # Settling publishes the signature, so anyone who guessed the question could resend it.
            closes_at = sale.resolved_at + self._settings.resend_window
            if time.time() > closes_at:
                raise refusals.window_closed(sale, closes_at)
        return _delivery(sale, sales.result(self._store, sale))


def _delivery(sale: Sale, result: str) -> Delivery:
    """The only way out for a result."""
    if _is_declined(sale):
        raise refusals.declined(sale)
    if sale.state != "settled":
        raise refusals.expired() if sale.state == "expired" else refusals.pending(sale)
    receipt = {
        "success": True,
        "transaction": sale.transaction_hash,
        "network": sale.network,
        "payer": to_checksum_address(sale.payer),
        "amount": str(sale.amount),
    }
    return Delivery(sale.id, result, receipt)


def _is_declined(sale: Sale) -> bool:
    return sale.state == "pending" and sale.failure == "plain"


def _lease(seconds: float) -> float:
    return time.time() + seconds + _LEASE_MARGIN


def _is_busy(sale: Sale) -> bool:
    """Whether a worker still seems to be on it. A wrong guess cannot double a charge: see sales.hold."""
    if time.time() >= sale.busy_until:
        return False
    try:
        os.kill(sale.worker_pid, 0)  # signal 0 only asks whether the process exists
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
