"""What a service under strain talks to, and how to tell that the briefs it gave are right."""

import asyncio
import time

from api.briefs.verify.audit import audit_brief
from api.briefs.verify.reading import read_brief
from api.briefs.verify.witnesses import gather
from tests.rig.places import ROOT

SAMPLES = ROOT / "api" / "demo" / "pages"
# Each question, with words that its answer must hold. The sample pages answer the first three.
SPEC_QUESTIONS = {
    "Which header holds the payment requirements in an x402 v2 402 response?": "PAYMENT-REQUIRED",
    "Which facilitator endpoint verifies the payment payload in x402?": "/verify",
    "Which facilitator endpoint settles the payment on chain in x402?": "/settle",
}
ONCHAIN_QUESTIONS = {
    "What is the gas price on Base?": "Base gas",
    "What is the base fee on Ethereum?": "Ethereum gas",
    "What is the USDC supply?": "USDC",
}
QUESTIONS = SPEC_QUESTIONS | ONCHAIN_QUESTIONS


def unverified(briefs, settings, seller):
    """What `verify` finds wrong with these briefs, and any that answers another question."""

    async def faults(value):
        brief = read_brief(value, "the reply")
        seen = await gather(brief, settings, seller, None)
        findings = audit_brief(brief, seen, settings.sources, time.time())
        wrong = [] if QUESTIONS[brief.question] in brief.answer else [f"wrong answer: {brief.answer}"]
        return wrong + [f"{issue.reason}: {issue.expected_from_source}" for issue in findings.issues]

    async def every():
        return [f"{brief['question']} {fault}" for brief in briefs for fault in await faults(brief)]

    return asyncio.run(every())
