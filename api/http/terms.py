"""The contract, and the guide for agents, as this service words them."""

from api.briefs.contract import MAX_CLAIMS, MAX_QUOTE, MIN_CONFIRMED
from api.briefs.routing import MAX_LENGTH, MIN_LENGTH, REASONS, SUPPORTED
from api.config.settings import Settings
from api.payment.settings import dollars

_HISTORY = """

For the past, GET /history/{chain}?since=24h gives low, median, high and change on `base` or `ethereum`.
It is free, and is not a brief."""


def contract_text(settings: Settings) -> str:
    contact = settings.operator.contact or "the operator, who has not published a contact address"
    return f"""\
# What a verified brief promises

Schema: brief-verified/1. {_cost(settings)}

1. You get an answer on the subject that you asked about, backed by {MIN_CONFIRMED} to {MAX_CLAIMS} claims.
   A question that we do not support is turned away before any payment.
2. A claim from a page comes with that page's exact words, {MAX_QUOTE} characters at most. Beside them we
   give the publisher, the URL, when we fetched it, the SHA-256 of its text and where the words start.
3. We call a claim confirmed in three cases, and no others.
   - `official`: it stands in two separate documents by the official publishers listed below. Copies
     and editions of a page are all one document. These pages bear no dates, so we ask for none.
   - `publisher-confirmed`: another, independent publisher gives the same value or date, on the same
     topic, in words that are not copied.
   - `onchain-confirmed`: two nodes, run by different operators, agree on a block's hash and the value.
4. `consistent` means that two dated sources are close. You may see it, but it counts for nothing.
5. To pass, a brief needs {MIN_CONFIRMED} confirmed claims, and each of its quotes must be on its page when we
   fetch that page again, after your request arrives. We settle a payment only once the brief has passed.
   One that fails is shown to you free, with the reasons.
6. A delivered brief is final, and we promise no refund; /premium-terms covers a charge with no delivery.
   To dispute a confirmation, send the transaction hash to {contact}.
   Whether to correct it is the operator's decision.
7. The evidence travels with each claim. We do not sign briefs. If you paid, your receipt is the
   PAYMENT-RESPONSE header, which holds the transaction hash.
8. A brief reports what its sources say. It is never financial, legal or medical advice.
9. We answer only the question types below. The others are refused, with a reason and at no cost.
10. Code puts the answer together: the values that were read, or the words of the first confirmed claim.
    No AI model has a hand in any brief.

## Question types

{_types()}

An on-chain brief has 2 claims. `type` skips phrase matching, but never a refusal.

## Reasons for a refusal

{_bullets([f"`{reason}`: {text}" for reason, text in REASONS.items()])}

## Official publishers

{_publishers(settings, official=True)}

## Independent publishers

{_publishers(settings, official=False)}

## Checking the evidence

A page's body is its text without markup, with white space collapsed, in Unicode NFC.
GET /briefs/{{id}}/bodies/{{body_sha256}} returns it. Hash its UTF-8 bytes to get `body_sha256`, and count
`offset` code points into it to find the quote. On-chain evidence has one entry for each node, with the
chain, block, block hash, method, value and unit.
"""


def agent_guide(settings: Settings) -> str:
    return f"""\
# secondsource

> Verified briefs on x402, Ethereum and Base gas, and USDC supply. Each confirmed claim rests on two
> independent sources, and carries the evidence.

GET /brief?q=QUESTION takes {MIN_LENGTH} to {MAX_LENGTH} characters, and an optional `type`. {_cost(settings)}

{_types()}

Ask GET /outlook?q=QUESTION first: it is free, and says whether a brief is likely to pass.

A 200 reply is a brief that passed: read `answer`, and `claims` for the evidence. Every error is
`{{error, message}}`. A 422 is free: `question_type_not_supported` gives a `reason`, and
`brief_not_verified` shows the failed `brief`, whose unconfirmed claims are only leads, and whose
`suggestions` are questions that can pass. After a 429 or 503, wait for `Retry-After` seconds.

A brief's `url` opens it again, in a browser too. Add /standing to learn whether its claims still hold,
or /standing.atom to follow that.{_HISTORY if settings.public.history else ""}

## Reference

- [Contract](/contracts/brief-verified): what a brief promises, and what is refused
- [Payment terms](/premium-terms): charges and refunds
- [OpenAPI](/openapi.json): every route, among them POST /citations, /factcheck and /preflight
- [MCP](/mcp): the same tools over streamable HTTP
"""


def _cost(settings: Settings) -> str:
    if settings.payment is None:
        return "Briefs are free here."
    return f"A passing brief costs {dollars(settings.payment.price)} in USDC, paid by x402."


def _types() -> str:
    return _bullets([f'`{kind}`: {subject}. "{example}"' for kind, (subject, example) in SUPPORTED.items()])


def _publishers(settings: Settings, *, official: bool) -> str:
    names = dict.fromkeys(source.publisher for source in settings.sources if source.official == official)
    return _bullets(list(names)) or "None is configured."


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
