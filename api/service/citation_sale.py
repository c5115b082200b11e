"""The citation table as something that the payment gate sells."""

from api.config.settings import Settings
from api.payment.offer import Goods, Offer, Purchase
from api.tools.citations.model import Report
from api.tools.citations.packet import FIELDS, VERSION
from api.tools.citations.table import delivered, with_receipt
from store.errors import SecondsourceError

_MAY_BE_CHARGED = ("settlement_pending", "payment_in_use", "resend_window_closed")
_EXAMPLE = (
    "e1",
    "Tides",
    "launch",
    "2026-02-17T08:00:00Z",
    "Changelog",
    "https://tides.example/",
    "Now live.",
)


def citation_offer(settings: Settings) -> Offer | None:
    """None while tables are free."""
    if settings.payment is None or settings.payment.citation_price is None:
        return None
    return Offer(
        item="citation_table",
        price=settings.payment.citation_price,
        description="A reproducible citation table of 1 to 100 evidence rows. See /citations/schema.",
        method="POST",
        path="/citations",
        tool="citation_table",
        input_schema={
            "type": "object",
            "properties": {"schemaVersion": {"const": VERSION}, "rows": {"type": "array"}},
            "required": ["schemaVersion", "rows"],
        },
        example={"schemaVersion": VERSION, "rows": [dict(zip(FIELDS, _EXAMPLE, strict=True))]},
        output_example={"status": "success", "report": {"totalRows": 1}},
        work_seconds=1,
    )


def purchase(offer: Offer, report: Report) -> Purchase:
    """The report is made first, so a packet that would fail never reaches the gate."""

    async def produce() -> Goods:
        return Goods(delivered(report, paid=True))

    def explain(error: SecondsourceError) -> SecondsourceError:
        ambiguous = error.code in _MAY_BE_CHARGED
        if error.code == "settlement_pending":
            error.code, error.details["cause"] = "delivery_unknown", error.code
        packet = {"rows": [citation.model_dump() for citation in report.citations]}
        return with_receipt(error, packet, built=True, ambiguous=ambiguous)

    return Purchase(offer, report.input_digest, produce, explain, capped=False)
