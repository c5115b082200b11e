"""What the gate says about a payment that is already in the ledger.

None of these is a 402. A client answers a 402 by signing again, and could so pay twice.
"""

import math

from store.clock import iso
from store.errors import SecondsourceError
from store.sales import DAY, Sale


def in_use() -> SecondsourceError:
    message = "Another request is using this payment. Send it again shortly to get that request's result."
    return SecondsourceError("payment_in_use", message, status=409, headers={"Retry-After": "1"})


def bound_elsewhere() -> SecondsourceError:
    message = "This payer and nonce belong to another request or signature. Sign a new payment for this one."
    return SecondsourceError("payment_already_used", message, status=409)


def pending(sale: Sale) -> SecondsourceError:
    return SecondsourceError(
        "settlement_pending",
        f"The payment is not known to have settled ({sale.reason or 'interrupted'}). Do not pay again: "
        "resend this request with the same payment. You will get the result if the payment is mined by "
        f"{iso(sale.valid_before)}, and otherwise will not be charged.",
        status=504,
        headers={"Retry-After": "2"},
        charged=None,
        transaction=sale.transaction_hash,
        valid_before=iso(sale.valid_before),
    )


def declined(sale: Sale) -> SecondsourceError:
    return SecondsourceError(
        "payment_declined",
        f"The payment could not be settled ({sale.reason}), so nothing was charged. "
        "Check the wallet's USDC balance, and sign a new one.",
        status=409,
        reason=sale.reason,
    )


def expired() -> SecondsourceError:
    message = "This payment expired without settling, so nothing was charged. Sign a new one."
    return SecondsourceError("payment_expired", message, status=409)


def window_closed(sale: Sale, closed_at: float) -> SecondsourceError:
    return SecondsourceError(
        "resend_window_closed",
        f"This payment was charged, and could fetch its result until {iso(closed_at)}. "
        "If the result never reached you, see /premium-terms.",
        status=409,
        charged=True,
        transaction=sale.transaction_hash,
    )


def capped(failures: list[float], cap: int, now: float) -> SecondsourceError:
    """`failures` is newest first; the cap lifts when the last one that fits under it is a day old."""
    wait = max(math.ceil(failures[:cap][-1] + DAY - now), 1)
    message = (
        f"This payer has had {cap} x402 briefs fail or go uncollected in 24 hours, which is the limit. "
        f"Nothing was charged; try again in {wait} s. On-chain briefs can still be bought."
    )
    return SecondsourceError(
        "too_many_failed_briefs", message, status=429, headers={"Retry-After": str(wait)}
    )


def worn_out(sale: Sale) -> SecondsourceError:
    message = (
        f"The connection closed {sale.hang_ups} times before this payment's result was ready, which is the "
        "limit. Nothing was charged. Sign a new payment, and wait longer for the reply."
    )
    return SecondsourceError("too_many_hang_ups", message, status=429)


def hung_up() -> SecondsourceError:
    return SecondsourceError("buyer_gone", "The connection closed before settlement; nothing was charged.")
