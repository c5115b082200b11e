"""Check the configuration, the store, each source and each node, and say what to mend."""

import asyncio
import shutil
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from api import config
from api.config.settings import Settings
from crawler.chain import NodeAnswer, probe_nodes, read_block
from crawler.chain.agreement import judge
from crawler.chain.networks import NETWORKS
from crawler.chain.settings import ChainSettings
from crawler.pages.download import Ask
from crawler.pages.fetched import FetchFailed
from crawler.pages.manners import PoliteDownloader
from crawler.pages.settings import Source
from schedules.notify import check_targets
from schedules.timetable import parse
from schedules.wording import counted, span
from store import bodies, upkeep
from store.database import Store
from store.errors import SecondsourceError

_LOW_DISK_BYTES = 512 * 2**20
_RESTORE = "Stop the service and restore a backup."


class Check(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "failed"]
    finding: str
    remedy: str | None = None


async def examine(path: Path | None) -> list[Check]:
    """A configuration that cannot be loaded raises ConfigError. Any other fault is one failed check."""
    settings = config.load(path)
    checks = _configuration(settings, config.locate(path)) + _store(settings.store.path)
    # A scratch store, so that these run even when the real one is broken, and leave no trace in it.
    with TemporaryDirectory() as folder, Store(Path(folder) / "scratch.db") as scratch:
        for found in await asyncio.gather(
            _sources(settings, scratch), _chains(settings), _payment(settings, scratch)
        ):
            checks += found
    return checks


def _configuration(settings: Settings, path: Path | None) -> list[Check]:
    checks = [
        Check("configuration", "ok", f"{path} is valid" if path else "the built-in defaults are in use")
    ]

    def warn(finding: str, remedy: str) -> None:
        checks.append(Check("configuration", "warning", finding, remedy))

    if not settings.sources:
        warn("there is no source, so x402 briefs will fail", "Add [[sources]].")
    for name in sorted(NETWORKS.keys() - settings.chains.configured().keys()):
        warn(f"{name} has no nodes, so briefs about it will fail", f"Add two [[chains.{name}.nodes]].")
    times = [time.time()]
    for _ in range(200):
        times.append(parse(settings.crawl.every).after(times[-1]))
    gap = max(later - earlier for earlier, later in pairwise(times))
    if settings.sources and gap >= settings.crawl.stale_after:
        warn(
            f"crawls are up to {span(gap)} apart, so pages go stale between them",
            "Crawl more often (crawl.every), or raise crawl.stale_after.",
        )
    if settings.payment and settings.operator.token is None:
        warn("payments are on and there is no token, so the console is closed", "Set operator.token.")
    if settings.notify.urls:
        try:
            check_targets(settings.notify)
        except SecondsourceError as error:
            checks.append(Check("notify", "failed", error.message, "Mend notify.urls."))
        else:
            finding = "Apprise accepts every URL; `report --send` tries them"
            checks.append(Check("notify", "ok", finding))
    return checks


def _store(path: Path) -> list[Check]:
    try:
        with Store(path) as store:
            upkeep.check_writable(store)
            checks = [Check("store", "ok", f"{path} is writable, {upkeep.size(store) / 2**20:,.1f} MiB")]
            if faults := upkeep.faults(store):
                checks.append(Check("store integrity", "failed", "; ".join(faults), _RESTORE))
            else:
                checks.append(Check("store integrity", "ok", "SQLite finds no damage"))
            if damaged := bodies.damaged(store):
                finding = f"{counted(len(damaged), 'text')} no longer hashing right: {', '.join(damaged[:3])}"
                checks.append(Check("stored bodies", "failed", finding, _RESTORE))
            else:
                checks.append(Check("stored bodies", "ok", "each matches its SHA-256"))
    except SecondsourceError as error:
        return [Check("store", "failed", error.message)]
    if (free := shutil.disk_usage(path.parent).free) < _LOW_DISK_BYTES:
        checks.append(
            Check("disk", "warning", f"{free >> 20} MiB are free", "Free some, or shorten [retention].")
        )
    return checks


async def _sources(settings: Settings, store: Store) -> list[Check]:
    downloader = PoliteDownloader(store, settings.crawl, crawling=False)
    try:
        return await asyncio.gather(*(_source(source, downloader) for source in settings.sources))
    finally:
        await downloader.close()


async def _source(source: Source, downloader: PoliteDownloader) -> Check:
    subject = f"source {source.name}"
    if source.repository:
        asks, remedy = [_repository(source)], "Check its repository, ref and token."
    else:
        asks = [Ask(url, source.allows) for url in source.start]
        remedy = "Check its start and allow addresses, and that this machine can reach them."
    if not asks:
        return Check(subject, "warning", "it has no start address, so only links from other sources reach it")
    problems = []
    for ask in asks:
        try:
            failure = (await downloader.get(ask, robots=not source.repository)).failure()
        except FetchFailed as error:
            failure = error
        if failure:
            problems.append(f"{ask.url}: {failure}")
    if problems:
        return Check(subject, "failed", "; ".join(problems), remedy)
    return Check(subject, "ok", f"{', '.join(ask.url for ask in asks)} answered")


def _repository(source: Source) -> Ask:
    headers = {"Accept": "application/vnd.github.sha"}
    if source.token and (token := source.token.get_secret_value().strip()):
        headers["Authorization"] = f"Bearer {token}"
    url = f"{source.api_url.rstrip('/')}/repos/{source.repository}/commits/{source.ref}"
    return Ask(url, lambda target: target.startswith(source.api_url), headers)


async def _chains(settings: Settings) -> list[Check]:
    answers, checks = await probe_nodes(settings.chains), []
    now = time.time()
    for name, chain in settings.chains.configured().items():
        own = [answer for answer in answers if answer.chain == name]
        checks += [_node(answer, now) for answer in own]
        heights = [answer.reply.number for answer in own if answer.reply and not answer.problem]
        if len(heights) >= 2:
            checks.append(await _agreement(name, chain, sorted(heights)[-2]))
    return checks


def _node(answer: NodeAnswer, now: float) -> Check:
    subject = f"{answer.chain} node {answer.operator}"
    if answer.problem or answer.reply is None:
        remedy = f"Check its url and key under [[chains.{answer.chain}.nodes]], or use another provider."
        return Check(subject, "failed", f"it {answer.problem}", remedy)
    age = now - answer.reply.timestamp
    if age > NETWORKS[answer.chain].fresh_seconds:
        finding = f"its newest block, {answer.reply.number}, is {span(age)} old: too old for a brief"
        return Check(subject, "warning", finding, "Check that the node is in sync, and this machine's clock.")
    return Check(subject, "ok", f"it gave block {answer.reply.number} and the USDC supply")


async def _agreement(name: str, chain: ChainSettings, number: int) -> Check:
    replies = [answer.reply for answer in await read_block(chain, name, number) if answer.reply]
    statuses = judge(number, replies).statuses
    if unsure := [f"{value} is {status}" for value, status in statuses.items() if status != "confirmed"]:
        remedy = f"Run doctor again; if it stays, `readings {name}` shows what each node says."
        return Check(f"{name} nodes", "failed", f"at block {number}, {', '.join(unsure)}", remedy)
    return Check(f"{name} nodes", "ok", f"they agree on block {number}")


async def _payment(settings: Settings, store: Store) -> list[Check]:
    if settings.payment is None:
        return []
    from api.payment.gate import Gate

    gate = Gate(store, settings.payment, settings.chains)
    try:
        problems = await gate.problems()
    finally:
        await gate.close()
    failed = [Check("payment", "failed", problem, "Check [payment].") for problem in problems]
    return failed or [
        Check("payment", "ok", "the facilitator takes this network, and a node can look up sales")
    ]
