"""A freshness report as Prometheus gauges. They come from the store, so every process gives the same."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

from schedules._report import ChainState, Report
from store.clock import parse_iso

WINDOW = 3600


class _Gauges:
    def __init__(self, report: Report, store_bytes: int) -> None:
        self._report = report
        self._store_bytes = store_bytes

    def collect(self) -> Iterator[GaugeMetricFamily]:
        report = self._report
        yield _gauge("stale", "1 if any page, source or chain is stale", [(report["status"] == "stale",)])
        yield _gauge("store_bytes", "The size of the store", [(self._store_bytes,)])
        yield from _pages(report)
        yield from _chains(report["chains"])
        yield from _briefs(report)
        yield from _upkeep(report)


def exposition(report: Report, store_bytes: int) -> bytes:
    """`report` covers the last WINDOW seconds."""
    return generate_latest(_Gauges(report, store_bytes))


def _pages(report: Report) -> Iterator[GaugeMetricFamily]:
    sources = report["sources"]
    counts = [
        (source["name"], state, source[state])
        for source in sources
        for state in ("fresh", "suspect", "failing", "stale")
    ]
    yield _gauge("pages", "Pages in each state", counts, "source", "state")
    successes = [(source["name"], _time(source["last_success_at"])) for source in sources]
    yield _gauge("source_last_success_timestamp_seconds", "The last successful fetch", successes, "source")
    yield _gauge("changes", "Page changes in the last hour", report["change_counts"].items(), "weight")
    yield _gauge("confirmed_facts", "Facts that two documents state", [(report["facts"]["confirmed"],)])
    yield _gauge("conflicts", "Subjects on which documents disagree", [(len(report["conflicts"]),)])
    yield _gauge("terms_changes", "Changed payment terms in the last hour", [(len(report["terms"]),)])


def _chains(chains: dict[str, ChainState]) -> Iterator[GaugeMetricFamily]:
    for name, key, meaning in (
        ("lag_seconds", "lag_seconds", "The age of the newest confirmed block"),
        ("confirmed_block", "confirmed_block", "The height of the newest confirmed block"),
        ("coverage_ratio", "coverage", "The share of the last hour's blocks that are confirmed"),
        ("disputed_blocks", "disputed", "Blocks of the last hour on which nodes disagree"),
        ("gap_blocks", "gap_blocks", "Blocks of the last hour in gaps"),
    ):
        yield _gauge(f"chain_{name}", meaning, [(chain, chains[chain].get(key)) for chain in chains], "chain")
    up = [(name, n["operator"], not n["problem"]) for name, chain in chains.items() for n in chain["nodes"]]
    yield _gauge("node_up", "1 if the node's latest answer was good", up, "chain", "operator")


def _briefs(report: Report) -> Iterator[GaugeMetricFamily]:
    briefs, sales = report["briefs"], report["sales"]
    able = [(kind["type"], kind["ok"]) for kind in report["briefs_can_pass"]]
    yield _gauge("briefs_can_pass", "1 if briefs of this type can pass now", able, "type")
    made = [(kind, "pass", n["passed"]) for kind, n in briefs["by_type"].items()]
    made += [(kind, "fail", n["total"] - n["passed"]) for kind, n in briefs["by_type"].items()]
    yield _gauge("briefs", "Briefs made in the last hour", made, "type", "status")
    ranks = {"p50": briefs["p50_ms"], "p95": briefs["p95_ms"]}
    times = [(rank, ms / 1000) for rank, ms in ranks.items() if ms is not None]
    yield _gauge("brief_seconds", "The time to make a brief, in the last hour", times, "percentile")
    unresolved = [(status, sales[status]) for status in ("pending", "undelivered")]
    yield _gauge("unresolved_sales", "Sales that need attention, however old", unresolved, "status")


def _upkeep(report: Report) -> Iterator[GaugeMetricFamily]:
    jobs = report["jobs"]
    well = [(job["job"], job["state"] not in ("failed", "crashing", "overdue")) for job in jobs]
    # Prometheus keeps the label "job" for itself.
    yield _gauge("job_ok", "0 if the job failed, is crashing or is overdue", well, "name")
    ran = [(job["job"], _time(job["last_run_at"])) for job in jobs]
    yield _gauge("job_last_run_timestamp_seconds", "When the last finished run began", ran, "name")
    yield _gauge("notifications_waiting", "Messages not yet sent", [(report["notifications"]["waiting"],)])
    models, backups = report.get("models"), report.get("backups")
    yield _gauge("models_ready", "1 if the models are in place", [(models and models["ready"],)])
    newest = _time(backups["newest_at"]) if backups else None
    yield _gauge("backup_timestamp_seconds", "When the newest scheduled backup was made", [(newest,)])


def _gauge(name: str, meaning: str, samples: Iterable[Sequence[Any]], *labels: str) -> GaugeMetricFamily:
    """Each sample is its labels, then its value. What is not known is left out, never given as 0."""
    gauge = GaugeMetricFamily(f"secondsource_{name}", f"{meaning}.", labels=labels)
    for *values, value in samples:
        if value is not None:
            gauge.add_metric(values, float(value))
    return gauge


def _time(stamp: str | None) -> float | None:
    return parse_iso(stamp) if stamp else None
