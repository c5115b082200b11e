"""The state of each page, source and chain, and whether briefs can pass on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from crawler.chain.networks import NETWORKS
from crawler.chain.poller import Poller
from crawler.chain.settings import ChainsSettings
from crawler.pages.settings import CrawlSettings, Source
from crawler.reading.settings import ModelSettings
from schedules._report import ChainState, SourceState, Verdict
from schedules.settings import BackupSettings, ReportSettings
from schedules.wording import counted, span
from store import facts, following, readings, runs, snapshots
from store.clock import iso
from store.database import Store
from store.snapshots import PageState

_GAS, _SUPPLY = ("base_fee", "gas_limit"), ("usdc_supply",)
_NEEDS: dict[str, dict[str, tuple[str, ...]]] = {
    "base_gas": {"base": _GAS},
    "eth_gas": {"ethereum": _GAS},
    "usdc_supply": {"ethereum": _SUPPLY, "base": _SUPPLY},
}
_FOLLOWED_SECONDS = 120  # a node asked this recently counts as being followed


@dataclass(frozen=True)
class Watched:
    """The settings that say what should be fresh, and how fresh."""

    sources: Sequence[Source]
    crawl: CrawlSettings
    chains: ChainsSettings
    report: ReportSettings
    models: ModelSettings = field(default_factory=ModelSettings)
    backup: BackupSettings | None = None


def page_states(store: Store, watched: Watched, now: float) -> list[PageState]:
    return snapshots.page_states(store, now, watched.crawl.stale_after)


def last_outcomes(store: Store) -> dict[str, dict[str, Any]]:
    """How each source fared in the last crawl of it that ended."""
    jobs = ["crawl", *(plan.job for plan in runs.plans(store) if plan.job.startswith("crawl:"))]
    ended = sorted(
        filter(None, (runs.last(store, job, finished=True) for job in jobs)), key=lambda run: run.id
    )
    details = [run.detail for run in ended if isinstance(run.detail, dict)]
    return {outcome["name"]: outcome for detail in details for outcome in detail.get("sources", ())}


def source_states(store: Store, watched: Watched, pages: Sequence[PageState]) -> list[SourceState]:
    outcomes, states = last_outcomes(store), list[SourceState]()
    for source in watched.sources:
        own = [page for page in pages if page.source == source.name and page.state != "removed"]
        run = runs.last(store, source.job, finished=True)
        crawled_at = (run and run.finished_at) or 0
        # By a live fetch, or because the operator accepted a suspect version.
        recovered = {page.url for page in own if page.state == "fresh" and page.since > crawled_at}
        counts = Counter(page.state for page in own)
        failures = [f for f in outcomes.get(source.name, {}).get("failures", ()) if f["url"] not in recovered]
        error = f"{failures[0]['url']}: {failures[0]['error']}" if failures else None
        failing = bool(error) or counts["fresh"] < len(own)
        if not own and not error:
            error = "the last crawl found no page" if source.name in outcomes else "it has not been crawled"
        states.append(
            {
                "name": source.name,
                "state": "stale" if counts["stale"] == len(own) else "failing" if failing else "fresh",
                "pages": len(own),
                "fresh": counts["fresh"],
                "suspect": counts["suspect"],
                "failing": counts["failing"],
                "stale": counts["stale"],
                "last_success_at": iso(max(page.last_success_at for page in own)) if own else None,
                "error": error,
            }
        )
    return states


def chain_states(store: Store, watched: Watched, since: float, now: float) -> dict[str, ChainState]:
    """A chain that was never read is `unpolled`, not stale: briefs read the nodes themselves."""
    states = {}
    for chain, settings in watched.chains.configured().items():
        health = readings.health(store, chain, since, now)
        operators = {node.operator for node in settings.nodes}
        nodes = [node for node in health["nodes"] if node["operator"] in operators]
        lag = health["lag_seconds"]
        if lag is None and not nodes:
            state = "unpolled"
        elif lag is None or lag > watched.report.chain_stale_after:
            state = "stale"
        else:
            state = "failing" if any(node["problem"] for node in nodes) else "fresh"
        states[chain] = cast(ChainState, {"state": state, **health, "nodes": nodes})
    return states


def chain_trouble(health: ChainState) -> str:
    """Why a chain has no fresh block, in sentences."""
    title, lag = NETWORKS[health["chain"]].title, health["lag_seconds"]
    parts = [
        f"No {title} block has been confirmed."
        if lag is None
        else f"The newest confirmed {title} block is {span(lag)} old."
    ]
    if health["disputed_blocks"] and health["disputed_blocks"][0] > (health["confirmed_block"] or -1):
        parts.append(f"The nodes disagree on block {health['disputed_blocks'][0]}.")
    parts += [f"{node['operator']} {node['problem']}." for node in health["nodes"] if node["problem"]]
    return " ".join(parts)


def briefs_can_pass(
    store: Store, watched: Watched, pages: Sequence[PageState], chains: dict[str, ChainState], now: float
) -> list[Verdict]:
    """Judged from the store alone: no node or publisher is asked."""
    poller = Poller(store, watched.chains)
    verdicts = {}
    for kind, needs in _NEEDS.items():
        found = [_chain_verdict(store, poller, chains, chain, names, now) for chain, names in needs.items()]
        ok = all(passes for passes, _ in found)
        verdicts[kind] = ok, " ".join(reason for passes, reason in found if reason and passes == ok)
    verdicts["x402_spec"] = _spec_verdict(store, watched, pages)
    return [{"type": kind, "ok": ok, "reason": reason or None} for kind, (ok, reason) in verdicts.items()]


def _chain_verdict(
    store: Store,
    poller: Poller,
    chains: dict[str, ChainState],
    chain: str,
    names: tuple[str, ...],
    now: float,
) -> tuple[bool, str]:
    title = NETWORKS[chain].title
    if chain not in chains:
        return False, f"No {title} nodes are configured."
    if poller.stored(chain, names):
        return True, ""
    if any(now - node.asked_at < _FOLLOWED_SECONDS for node in following.nodes(store, chain)):
        limit = NETWORKS[chain].fresh_seconds
        return False, f"{chain_trouble(chains[chain])} A brief needs one from the last {limit} s."
    if sum(not node["problem"] for node in chains[chain]["nodes"]) < 2 and chains[chain]["nodes"]:
        return False, chain_trouble(chains[chain])
    return True, f"{title} is not being polled, so a brief depends on its nodes answering when asked."


def _spec_verdict(store: Store, watched: Watched, pages: Sequence[PageState]) -> tuple[bool, str]:
    live = [page for page in pages if page.state != "removed"]
    if not watched.sources:
        return False, "No sources are configured."
    if not live:
        return False, "No page has been fetched yet."
    if all(page.state == "stale" for page in live):
        return False, f"No page has been fetched successfully for {span(watched.crawl.stale_after)}."
    confirmed = facts.listed(store, "confirmed")
    # Contract clause 5: two confirmed claims, each quoted from two pages that answer a live fetch.
    if len(confirmed) < 2:
        return False, f"The pages confirm {counted(len(confirmed), 'fact')}, and a brief needs two."
    fresh = {page.url for page in live if page.state == "fresh"}
    usable = sum(len(fresh & {quote["url"] for quote in fact.quotes}) >= 2 for fact in confirmed)
    if usable == len(confirmed):
        return True, ""
    lost = f"{len(confirmed) - usable} of {len(confirmed)} confirmed facts"
    return usable >= 2, f"{lost} rest on pages that are stale, failing or suspect."
