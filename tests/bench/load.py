"""200 clients against a `serve` with the default limits, whose origin answers in 50 ms."""

import statistics
import tempfile
import threading

from tests.bench.rows import Row
from tests.rig.crowd import CLIENTS, busy_service, crowd, paid_service
from tests.rig.facilitator import DOLLAR, Market
from tests.rig.world import ONCHAIN_QUESTIONS, QUESTIONS, SPEC_QUESTIONS

EACH = 10
MIXES = {
    "one x402 question": list(SPEC_QUESTIONS)[:1],
    "three x402 questions": SPEC_QUESTIONS,
    "on-chain questions": ONCHAIN_QUESTIONS,
    "all of them": QUESTIONS,
}


def times(replies):
    if len(replies) < 2:
        return ""
    cuts = statistics.quantiles((reply.seconds * 1000 for reply in replies), n=100, method="inclusive")
    return f" (p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms)"


def rows(server, name, questions):
    publisher = server.publisher
    publisher.requests.clear()
    asked = [question for question in questions if question in SPEC_QUESTIONS]
    for question in asked:
        crowd(server.url, [question], 1)
    alone = len(publisher.requests) / max(len(asked), 1)
    publisher.requests.clear()
    publisher.most_at_once = 0
    replies = crowd(server.url, questions, each=EACH)
    right = [reply for reply in replies if reply.is_right]
    away = [reply for reply in replies if reply.is_turned_away]
    other = len(replies) - len(right) - len(away)
    yield Row(
        f"{CLIENTS} clients, {name}",
        f"{len(right)} right{times(right)}, {len(away)} told to retry{times(away)}, {other} other",
        f"{len(replies)} requests",
        "no other",
        not other,
    )
    if briefs := sum(reply.question in SPEC_QUESTIONS for reply in right):
        cap = server.settings.crawl.per_host
        yield Row(
            f"Origin requests, {name}",
            f"{len(publisher.requests) / briefs:.2f} for each x402 brief, {publisher.most_at_once} at once",
            f"a lone brief, {alone:.1f}",
            f"at most {cap} at once",
            publisher.most_at_once <= cap,
        )


def paid_row():
    with tempfile.TemporaryDirectory() as folder, Market() as market, paid_service(folder, market) as server:
        server.publisher.delay, in_turn = 0.05, threading.Lock()

        def settle(work):
            with in_turn:  # the SDK's facilitator would give its own transactions the same nonce
                return work()

        market.faults["settle"] = settle
        replies = crowd(server.url, QUESTIONS, payments=server.payments)
        right, paid = sum(reply.is_right for reply in replies), market.balance(market.seller) / DOLLAR
        again = sum(bool(reply.retry_after) for reply in replies)
        return Row(
            f"{CLIENTS} paying clients",
            f"{right} right, {again} told to resend, {len(replies) - right - again} other",
            f"${paid:g} moved on chain",
            "one brief and one charge each",
            right == paid == len(server.ledger()) == CLIENTS,
        )


def measure():
    with tempfile.TemporaryDirectory() as folder, busy_service(folder) as server:
        server.publisher.delay = 0.05
        free = [row for name, questions in MIXES.items() for row in rows(server, name, questions)]
    return [*free, paid_row()]
