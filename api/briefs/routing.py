"""Clause 9: which kind of brief a question asks for, or why it is refused. No I/O, so nothing is stored."""

from functools import lru_cache

from api.briefs import spelling, subjects
from api.briefs.model import Question, QuestionType
from api.briefs.refusals import Context, refusal_reason
from store.errors import SecondsourceError

MIN_LENGTH = 3
MAX_LENGTH = 500

# Each type, with its subject and an example.
SUPPORTED: dict[QuestionType, tuple[str, str]] = {
    "base_gas": ("the base fee and gas limit on Base", "What is the gas price on Base?"),
    "eth_gas": ("the base fee and gas limit on Ethereum", "What is the base fee on Ethereum?"),
    "usdc_supply": ("the supply of USDC on Ethereum and Base", "What is the USDC supply?"),
    "x402_spec": ("facts in the x402 specification", "Which header carries the payment in x402 v2?"),
}
REASONS = {
    "legal": "Questions of law and regulation are out of scope.",
    "price_or_market": "Prices, market data and order books are out of scope.",
    "recommendation": "Briefs describe and do not advise, so recommendations are out of scope.",
    "prediction": "Predictions and forecasts are out of scope.",
    "personal_data": "Questions about private individuals and personal data are out of scope.",
    "breaking_news": "News is out of scope.",
    "facilitator_definition": "Defining a facilitator is out of scope; what one does may be asked.",
    "other_chain_or_token": "Values of testnets, other chains and other tokens are out of scope.",
    "ambiguous": "A brief gives one reading: name one chain for gas, or give the type.",
    "unrelated": "This asks for neither a live on-chain value nor an x402 specification fact.",
}


def route(question: str | None, type: str | None = None) -> Question:
    """`type` skips phrase matching, never a refusal."""
    question = question or ""
    if len(question.strip()) < MIN_LENGTH or len(question) > MAX_LENGTH:
        length = len(question) if len(question) > MAX_LENGTH else len(question.strip())
        message = f"The question must have {MIN_LENGTH} to {MAX_LENGTH} characters, and has {length}."
        raise SecondsourceError("invalid_q", message, charged=False)
    try:
        question.encode()
    except UnicodeEncodeError:
        raise SecondsourceError("invalid_q", "The question is not valid UTF-8.", charged=False) from None
    if type and type not in SUPPORTED:
        raise SecondsourceError("invalid_type", f"The type is one of {', '.join(SUPPORTED)}.", charged=False)
    return _route(question, type or None)


# Agents ask the same question again and again. A refusal is raised, so it is never kept.
@lru_cache(maxsize=512)
def _route(question: str, given: QuestionType | None) -> Question:
    text = spelling.plain(question)
    context = subjects.x402_context(spelling.fold(question), text, declared=given == "x402_spec")
    if subjects.asks_live_value(text):
        context = Context.NONE
    if reason := refusal_reason(text, context):
        raise _refusal(reason)
    if not context and subjects.asks_other_network(text):
        raise _refusal("other_chain_or_token")
    if given:
        return Question(question, given, "the type was given, and no refusal applies")
    if context:
        return Question(question, "x402_spec", "it names x402 or one of its parts, and no refusal applies")
    types = subjects.onchain_types(text)
    if len(types) != 1:
        raise _refusal("ambiguous" if types else "unrelated")
    return Question(question, types[0], f"it asks for {SUPPORTED[types[0]][0]}")


def _refusal(reason: str) -> SecondsourceError:
    *others, last = (subject for subject, _ in SUPPORTED.values())
    return SecondsourceError(
        "question_type_not_supported",
        f"{REASONS[reason]} You can ask for {'; '.join(others)}; or {last}.",
        status=422,
        exit_code=1,
        reason=reason,
        supported=[{"type": kind, "subject": s, "example": e} for kind, (s, e) in SUPPORTED.items()],
        charged=False,
    )
