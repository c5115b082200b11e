"""200 clients against a `serve` with the default limits, whose origin answers in 50 ms."""

import statistics
import tempfile

from tests.bench.rows import Row
from tests.rig.crowd import CLIENTS, busy_service, crowd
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


def measure():
    with tempfile.TemporaryDirectory() as folder, busy_service(folder) as server:
        server.publisher.delay = 0.05
        return [row for name, questions in MIXES.items() for row in rows(server, name, questions)]
