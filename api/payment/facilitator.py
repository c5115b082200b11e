"""The SDK's resource server, over a facilitator client that reads every kind of reply.

The SDK's own client raises on any status but 200. Coinbase sends its rejections with 400, so an
empty wallet would look like an outage, and the hash of a pending transaction would be lost.
"""

import asyncio
import os
import re
from dataclasses import dataclass
from typing import Any

from x402 import x402ResourceServer
from x402.mechanisms.evm.exact import ExactEvmServerScheme
from x402.schemas import (
    PaymentPayload,
    PaymentRequirements,
    ResourceConfig,
    SettleResponse,
    SupportedKind,
    SupportedResponse,
    VerifyResponse,
)

from api.payment import cdp
from api.payment.offer import Offer
from api.payment.settings import PaymentSettings, dollars
from api.payment.wire import NoAnswer, Wire
from store.errors import SecondsourceError
from store.sales import Failure

_SIGNED_FOR_SECONDS = 300
_NOT_ADMITTED = (401, 402, 403, 404, 429)  # for our key, account or rate, before any work on the payment
# Facilitators spell one cause differently: insufficient_funds, invalid_exact_evm_insufficient_balance.
_UNFINISHED = re.compile("pending|time_?out|timed_out|duplicate")
_NEVER_SENT = re.compile("insufficient_(funds|balance)|amount_too_low|kyt|self_send|blocked")


@dataclass(frozen=True)
class Settlement:
    """Only success is certain. Facilitators also report failure for transfers that are mined later."""

    paid: bool
    transaction: str | None
    reason: str
    failure: Failure | None = None
    turned_away: bool = False


class _TurnedAway(NoAnswer):
    pass


class Facilitator:
    def __init__(self, settings: PaymentSettings, wire: Wire) -> None:
        self._settings = settings
        self._client = _Client(settings, wire)
        self._server = x402ResourceServer(self._client)
        self._server.register(settings.network, ExactEvmServerScheme())  # type: ignore[arg-type, no-untyped-call]
        self._ready = False

    async def check(self) -> None:
        """Raises unless the facilitator answers and can settle on our network."""
        try:
            await self._client.confirm_support()
        except NoAnswer as error:
            raise unavailable(error) from None

    async def rehearse(self) -> None:
        """`check`, and then offer a void payment: a key or an account may be refused only for real work."""
        terms = await self.terms(Offer("check", self._settings.price, "", "GET", "/", ""))
        await self.check()
        void = {
            "from": "0x" + "11" * 20,
            "to": terms.pay_to,
            "value": terms.amount,
            "nonce": "0x" + "00" * 32,
        }
        signed = {
            "signature": "0x" + "00" * 65,
            "authorization": {**void, "validAfter": "0", "validBefore": "1"},
        }
        try:
            await self._client.confirm_admission(PaymentPayload(accepted=terms, payload=signed), terms)
        except NoAnswer as error:
            raise unavailable(error) from None

    def seconds_needed(self, offer: Offer) -> float:
        """How long an authorization must still have to run for work on it to begin."""
        return offer.work_seconds + self._settings.settle_timeout

    async def terms(self, offer: Offer) -> PaymentRequirements:
        if not self._ready:
            await self.check()
            self._server.initialize()
            self._ready = True
        config = ResourceConfig(
            scheme="exact",
            network=self._settings.network,
            pay_to=self._settings.pay_to,
            price=dollars(offer.price),
            max_timeout_seconds=max(_SIGNED_FOR_SECONDS, 2 * int(self.seconds_needed(offer))),
        )
        return self._server.build_payment_requirements(config)[0]

    def matches(self, payload: PaymentPayload, terms: PaymentRequirements) -> bool:
        return self._server.find_matching_requirements([terms], payload) is not None

    async def objection(self, payload: PaymentPayload, terms: PaymentRequirements) -> str | None:
        """Why the payment would not settle, or None if it would."""
        try:
            verdict = await self._server.verify_payment(payload, terms)
        except NoAnswer as error:
            raise unavailable(error) from None
        return None if verdict.is_valid else verdict.invalid_reason or "unspecified"

    async def settle(self, payload: PaymentPayload, terms: PaymentRequirements) -> Settlement:
        # The SDK asks a second time after `settlement_pending`. One limit covers both requests.
        seconds = self._settings.settle_timeout
        paid, reason = False, f"no reply within {seconds:g} s"
        reported = refused = False
        try:
            async with asyncio.timeout(seconds):
                receipt = await self._server.settle_payment(payload, terms)
            paid, reason = receipt.success, receipt.error_reason or ""
            reported = not paid and not _UNFINISHED.search(reason)
        except NoAnswer as error:
            reason, refused = str(error), isinstance(error, _TurnedAway)
        except TimeoutError:
            pass
        finally:
            transaction = self._client.transactions.pop(payload.payload["signature"], None)
        failure: Failure | None = None
        if reported:
            failure = "plain" if _NEVER_SENT.search(reason) and not transaction else "reported"
        return Settlement(paid, transaction, reason, failure, refused and not transaction)


class _Client:
    """The SDK's FacilitatorClient protocol."""

    def __init__(self, settings: PaymentSettings, wire: Wire) -> None:
        self._settings = settings
        self._wire = wire
        self._key = cdp.key_for(settings.facilitator_url, os.environ)
        # By signature: the hash in the first reply must outlive a second request that is lost.
        self.transactions: dict[str, str] = {}

    async def confirm_support(self) -> None:
        status, reply = await self._ask("supported", None, self._settings.verify_timeout)
        if status != 200 or not isinstance(reply.get("kinds"), list):
            raise NoAnswer(_unusable("supported", status, reply))
        ours = {"x402Version": 2, "scheme": "exact", "network": self._settings.network}
        if not any(isinstance(kind, dict) and ours.items() <= kind.items() for kind in reply["kinds"]):
            raise NoAnswer(f"it does not offer the x402 v2 `exact` scheme on {self._settings.network}")

    async def confirm_admission(self, payload: PaymentPayload, terms: PaymentRequirements) -> None:
        for route in ("verify", "settle"):
            try:
                status, reply = await self._ask(route, _body(payload, terms), self._settings.verify_timeout)
            except NoAnswer:
                continue  # choking on a void payment says nothing of a real one
            if _is_turned_away(status, reply):
                raise NoAnswer(_unusable(route, status, reply))

    def get_supported(self) -> SupportedResponse:
        """The SDK calls this on the event loop, so it only repeats what confirm_support found."""
        kind = SupportedKind(x402_version=2, scheme="exact", network=self._settings.network)
        return SupportedResponse(kinds=[kind])

    async def verify(self, payload: PaymentPayload, requirements: PaymentRequirements) -> VerifyResponse:
        status, reply = await self._ask("verify", _body(payload, requirements), self._settings.verify_timeout)
        if status == 200 and reply.get("isValid") is True:
            return VerifyResponse(is_valid=True)
        if status in (200, 400, 402, 422) and reply.get("isValid") is False:
            return VerifyResponse(is_valid=False, invalid_reason=_code(reply.get("invalidReason")))
        raise NoAnswer(_unusable("verify", status, reply))

    async def settle(self, payload: PaymentPayload, requirements: PaymentRequirements) -> SettleResponse:
        status, reply = await self._ask("settle", _body(payload, requirements), self._settings.settle_timeout)
        transaction = reply.get("transaction")
        if isinstance(transaction, str) and re.fullmatch("0x[0-9a-fA-F]{64}", transaction):
            transaction = self.transactions[payload.payload["signature"]] = transaction.lower()
        else:
            transaction = ""
        # The hash is the buyer's payment record (clause 7), so success without one is not enough.
        paid = status == 200 and reply.get("success") is True and bool(transaction)
        reason = _code(reply.get("errorReason"))
        if not (paid or reason or reply.get("success") is False):
            kind = _TurnedAway if _is_turned_away(status, reply) else NoAnswer
            raise kind(_unusable("settle", status, reply))
        return SettleResponse(
            success=paid,
            error_reason=None if paid else reason or "unspecified",
            transaction=transaction,
            network=requirements.network,
        )

    async def _ask(self, route: str, body: object, seconds: float) -> tuple[int, dict[str, Any]]:
        url = f"{self._settings.facilitator_url}/{route}"
        headers = self._key.headers("GET" if body is None else "POST", url) if self._key else None
        return await self._wire.exchange(url, body, seconds, headers)


def _body(payload: PaymentPayload, requirements: PaymentRequirements) -> dict[str, Any]:
    return {
        "x402Version": 2,
        "paymentPayload": payload.model_dump(exclude_none=True),
        "paymentRequirements": requirements.model_dump(exclude_none=True),
    }


def _code(reason: object) -> str | None:
    """Only a plain code is passed on: free text may hold the facilitator's own node URL."""
    return reason if isinstance(reason, str) and re.fullmatch(r"[\w -]{1,100}", reason, re.ASCII) else None


def _is_turned_away(status: int, reply: dict[str, Any]) -> bool:
    """Some facilitators give their verdict on a payment with 402."""
    return status in _NOT_ADMITTED and not reply.keys() & {"isValid", "success"}


def _unusable(route: str, status: int, reply: dict[str, Any]) -> str:
    cause = _code(reply.get("errorType"))  # Coinbase's
    told = (
        f"HTTP {status} {cause} for /{route}"
        if cause
        else f"an unusable reply to /{route}, with HTTP {status}"
    )
    if status == 402:
        return f"{told}; the operator's account with it needs a payment method or credit"
    return f"{told}; check {cdp.KEY_ID} and {cdp.KEY_SECRET}" if status in (401, 403) else told


def unavailable(cause: object) -> SecondsourceError:
    message = f"The payment facilitator is unavailable ({cause}). Nothing was charged; try again shortly."
    return SecondsourceError("facilitator_unavailable", message, status=503, headers={"Retry-After": "5"})
