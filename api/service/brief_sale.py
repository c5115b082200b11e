"""The brief, as something to sell."""

from typing import get_args

from api.briefs.model import Question, QuestionType
from api.config.settings import Settings
from api.payment.offer import Goods, Offer, Outage, Purchase, digest
from api.service import Service

QUESTION_TYPES = list(get_args(QuestionType))
_EXAMPLE = "What is the current base fee on Base?"


def brief_offer(settings: Settings) -> Offer:
    assert settings.payment is not None
    return Offer(
        item="brief",
        price=settings.payment.price,
        description=(
            "A verified brief on Ethereum or Base gas, USDC supply or the x402 specification. It is charged "
            "only if at least two claims are each confirmed by two independent sources. "
            "Contract: /contracts/brief-verified. Refunds: /premium-terms."
        ),
        method="GET",
        path="/brief",
        tool="brief",
        input_schema={
            "properties": {
                "q": {"type": "string", "minLength": 3, "maxLength": 500},
                "type": {"type": "string", "enum": QUESTION_TYPES},
            },
            "required": ["q"],
        },
        example={"q": _EXAMPLE},
        output_example={"schema": "brief-verified/1", "type": "base_gas", "status": "pass", "charged": True},
        work_seconds=settings.limits.brief_deadline,
        outlook="/outlook?q=",
    )


def brief_purchase(service: Service, question: Question) -> Purchase:
    async def produce() -> Goods:
        brief, draft = await service.briefs.make(question)
        passed = brief.status == "pass"
        await service.briefs.save(brief, paid=passed)
        if not passed:  # clause 5: shown, and never settled
            error = service.briefs.not_verified(brief)
            raise Outage(error.code, error.message, **error.details) if draft.outage else error
        return Goods({**brief.model_dump(mode="json"), "charged": True}, brief.id)

    # No wording makes an on-chain brief fail, and making one costs next to nothing.
    capped = question.type == "x402_spec"
    return Purchase(
        brief_offer(service.settings), digest(question.text, question.type), produce, capped=capped
    )
