"""Whether each node answers, the nodes agree, and the poller will keep within their allowances."""

import time
import tomllib
from collections.abc import Iterator

from api import config
from api.config.settings import Settings
from api.service.doctor._check import Check
from crawler.chain import NodeAnswer, probe_nodes, read_block
from crawler.chain.agreement import judge
from crawler.chain.networks import NETWORKS
from crawler.chain.settings import ChainSettings
from schedules.wording import span

_LIMITS = ("calls_per_second", "bytes_per_day")


async def checks(settings: Settings) -> list[Check]:
    answers, found = await probe_nodes(settings.chains), []
    now = time.time()
    for name, chain in settings.chains.configured().items():
        own = [answer for answer in answers if answer.chain == name]
        found += [_node(answer, now) for answer in own]
        found += _allowances(name, chain)
        heights = [answer.reply.number for answer in own if answer.reply and not answer.problem]
        if len(heights) >= 2:
            found.append(await _agreement(name, chain, sorted(heights)[-2]))
    return found


def _node(answer: NodeAnswer, now: float) -> Check:
    subject = f"{answer.chain} node {answer.operator}"
    if answer.problem or answer.reply is None:
        remedy = f"Check its url and key under [[chains.{answer.chain}.nodes]], or use another provider."
        return Check(subject, "failed", f"it {answer.problem}", remedy)
    age = now - answer.reply.timestamp
    if age > NETWORKS[answer.chain].fresh_seconds:
        finding = f"its newest block, {answer.reply.number}, is {span(age)} old: too old for a brief"
        return Check(subject, "warning", finding, "Check that the node is in sync, and this machine's clock.")
    if answer.reply.header_check == "unchecked":
        finding = "its headers have a field that this release does not know, so agreement alone confirms them"
        return Check(subject, "warning", finding, "Upgrade secondsource, to check their hashes again.")
    return Check(subject, "ok", f"it gave block {answer.reply.number} and the USDC supply")


async def _agreement(name: str, chain: ChainSettings, number: int) -> Check:
    replies = [answer.reply for answer in await read_block(chain, name, number) if answer.reply]
    statuses = judge(number, replies).statuses
    if unsure := [f"{value} is {status}" for value, status in statuses.items() if status != "confirmed"]:
        remedy = f"Run doctor again; if it stays, `readings {name}` shows what each node says."
        return Check(f"{name} nodes", "failed", f"at block {number}, {', '.join(unsure)}", remedy)
    return Check(f"{name} nodes", "ok", f"they agree on block {number}")


def _allowances(name: str, chain: ChainSettings) -> Iterator[Check]:
    """The defaults hold what is known of the keyless nodes. A file from an earlier release lacks it."""
    keyless = {node["url"]: node for node in tomllib.loads(config.defaults())["chains"][name]["nodes"]}
    for node in chain.nodes:
        known = keyless.get(node.url.get_secret_value().rstrip("/"), {})
        for key in _LIMITS:
            if key in known and getattr(node, key) is None:
                finding = "the poller may outrun this keyless node's free allowance, and be shut out"
                remedy = f"Give the node {key} = {known[key]!r}, or use a keyed one."
                yield Check(f"{name} node {node.operator} allowance", "warning", finding, remedy)
