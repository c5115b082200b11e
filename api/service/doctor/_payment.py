"""Whether a sale could be made."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from api.config.settings import Settings
from api.payment.settings import USDC_UNIT, PaymentSettings, dollars
from api.service.doctor._check import Check
from store import sales
from store.database import Store
from store.errors import ConfigError, StoreError


async def checks(settings: Settings, store: Store) -> list[Check]:
    if settings.payment is None:
        return []
    from api.payment.gate import Gate

    try:
        gate = Gate(store, settings.payment, settings.chains)
    except ConfigError as error:
        problems = [error.message]
    else:
        try:
            problems = await gate.problems()
        finally:
            await gate.close()
    found = [Check("payment", "failed", problem, "Check [payment].") for problem in problems]
    found += [*_terms(settings.payment), *_standing(settings)]
    if all(check.status != "failed" for check in found):
        finding = "the facilitator takes this network and account, and a node can look up sales"
        found.append(Check("payment", "ok", finding))
    return found


def _terms(payment: PaymentSettings) -> Iterator[Check]:
    from api.payment import cdp
    from api.payment.lookup import usdc

    for key, price in (("price", payment.price), ("citation_price", payment.citation_price)):
        subject = f"payment.{key}"
        if price and price < cdp.LOWEST_PRICE:
            finding = f"Coinbase's facilitator refuses {dollars(price)}, and others may"
            certain, remedy = (
                cdp.is_coinbase(payment.facilitator_url),
                f"Charge at least {dollars(cdp.LOWEST_PRICE)}.",
            )
            yield Check(subject, "failed" if certain else "warning", finding, remedy)
        elif price and price > USDC_UNIT:
            finding = f"the x402 Python client refuses {dollars(price)} by default"
            yield Check(
                subject, "warning", finding, "Charge at most $1.00, or tell buyers to raise their limit."
            )
    if payment.pay_to.lower() == usdc(payment.network).lower():
        finding = "it is the USDC contract, so every payment would be lost"
        yield Check("payment.pay_to", "failed", finding, "Give your own wallet's address.")
    if urlsplit(payment.public_url).scheme != "https":
        finding = "it is not HTTPS, so anyone on the way can read a payment, and catalogues may not list it"
        yield Check("payment.public_url", "warning", finding, "Give the address of your TLS proxy.")


def _standing(settings: Settings) -> Iterator[Check]:
    if settings.operator.contact is None:
        finding = "it is not set, so /premium-terms names no one to ask for a refund"
        yield Check("operator.contact", "warning", finding, "Give an address.")
    # A facilitator may look at our account only when a payment is good.
    with suppress(StoreError), Store(settings.store.path) as store:
        if refusal := sales.turned_away(store, 0):
            finding = f"the facilitator refused the last one ({refusal})"
            yield Check("settlements", "warning", finding, "Mend that; the next sale clears this warning.")
