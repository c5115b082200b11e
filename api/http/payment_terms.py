"""What the service publishes about paying: its discovery document and its refund terms."""

from typing import Any

from api.config.settings import Settings
from api.payment.settings import PaymentSettings, dollars


def well_known(payment: PaymentSettings) -> dict[str, Any]:
    """Catalogues read `version` and `resources`, and then probe each resource for its challenge."""
    routes = [("GET", "/brief", payment.price), ("POST", "/citations", payment.citation_price)]
    offers = [
        {"method": method, "url": payment.public_url + path, "amount": str(price), "price": dollars(price)}
        for method, path, price in routes
        if price is not None
    ]
    return {
        "version": 1,
        "x402Version": 2,
        "resources": [offer["url"] for offer in offers],
        "offers": offers,
        "network": payment.network,
        "payTo": payment.pay_to,
        "mcp": f"{payment.public_url}/mcp",
        "contract": f"{payment.public_url}/contracts/brief-verified",
        "terms": f"{payment.public_url}/premium-terms",
    }


def premium_terms(settings: Settings) -> str:
    payment = settings.payment
    contact = settings.operator.contact or "the operator, who has not published a contact address"
    if payment is None:
        return (
            "Payment and refund terms\n\n"
            "This service is free. It takes no payments, so there is never a charge to refund.\n\n"
            f"Contact: {contact}\n"
        )
    prices = f"A brief costs {dollars(payment.price)}"
    if payment.citation_price is not None:
        prices += f" and a citation table {dollars(payment.citation_price)}"
    paragraphs = [
        "Payment and refund terms",
        f"Price. {prices}, paid in USDC on {payment.network} to {payment.pay_to}, by x402 version 2.",
        "When you are charged. We settle your payment only after the result has passed its checks and has "
        "been stored. A refused question and a failed brief cost nothing. Failed briefs are shown free. "
        f"After {payment.failed_per_day} x402 briefs in 24 hours that fail for their question, or that "
        "you hang up on, you must wait to ask for another. Outages do not count, and on-chain briefs "
        "stay open.",
        "If no result reaches you. Do not sign a new payment. Send the same request with the same payment. "
        f"It returns the stored result, with no second charge, for {_span(payment.resend_window)} after we "
        "learn that the payment settled. While we cannot tell, the reply says that settlement is pending. "
        "If the payment has not been mined by its validBefore time, you are not charged.",
        "Refunds. If you were charged and the result never reached you, write to the contact below. Give "
        "the transaction hash, or the paying address and the nonce. If the chain shows the charge and our "
        "ledger shows no delivery, we return the whole amount to the paying address, or give you the stored "
        "result if you prefer. If the ledger shows that we sent it, we send it again. Refunds are made by a "
        "person: this service holds no wallet key.",
        "Delivered results are final. If you think that a claim marked confirmed falls short of the "
        "contract, tell us and quote the transaction hash; we decide whether to correct it.",
        f"Contract: {payment.public_url}/contracts/brief-verified\nContact: {contact}\n",
    ]
    return "\n\n".join(paragraphs)


def _span(seconds: float) -> str:
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    name, size = next(((name, size) for name, size in units if seconds % size == 0), ("second", 1))
    return f"{seconds / size:g} {name}{'' if seconds == size else 's'}"
