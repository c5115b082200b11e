"""The freshness report, as JSON."""

from collections import Counter
from typing import cast

from crawler.chain.networks import NETWORKS
from crawler.reading import models
from schedules import _backups, digest, due, health
from schedules._report import (
    BriefFigures,
    Notifications,
    PageEntry,
    PageStatus,
    Report,
    SalesFigures,
    TermsChange,
)
from schedules.health import Watched
from schedules.wording import counted
from store import briefs, changes, facts, reports, sales, terms
from store.clock import iso
from store.database import Store
from store.snapshots import PageState

DAY = 86400


def build(
    store: Store, watched: Watched, now: float, since: float | None = None, *, after_change: int | None = None
) -> Report:
    """The state now, and what happened since `since` (by default, in the last day). Call it off the loop.

    `after_change` chooses the changes by id instead, so that one recorded during a report is in the next.
    """
    since = now - DAY if since is None else since
    pages = health.page_states(store, watched, now)
    chains = health.chain_states(store, watched, since, now)
    if after_change is None:
        changed = changes.listing(store, since=since)
    else:
        changed = changes.listing(store, after_id=after_change)
    first_sightings = reports.first_sightings(store, changed[-1].id - 1) if changed else set()
    news = [change for change in changed if change.id not in first_sightings]
    prepared = models.status(watched.models)
    report: Report = {
        "status": "fresh",
        "summary": "",
        "generated_at": iso(now),
        "since": iso(since),
        "briefs_can_pass": health.briefs_can_pass(store, watched, pages, chains, now),
        "sources": health.source_states(store, watched, pages),
        "pages": [page_entry(page) for page in pages],
        "changes": digest.grouped(store, news),
        "change_counts": {"material": 0, "minor": 0} | Counter(change.weight for change in news),
        "first_found": len(changed) - len(news),
        "facts": {"confirmed": facts.counts(store).get("confirmed", 0)},
        "conflicts": [
            {"subject": fact.text, "sides": fact.quotes} for fact in facts.listed(store, "conflict")
        ],
        "chains": chains,
        "briefs": cast(BriefFigures, briefs.stats(store, since)),
        "sales": cast(SalesFigures, sales.summary(store, since)),
        "terms": cast(list[TermsChange], terms.changes(store, since)),
        "jobs": due.job_states(store, now),
        "missed_jobs": due.missed_jobs(store, since, now),
        "notifications": cast(Notifications, reports.delivery(store, since)),
        "models": {
            "ready": prepared.ready,
            "folder": prepared.folder,
            "revisions": prepared.revisions,
            "notice": prepared.notice,
        },
        "backups": _backups.state(store.path, watched.backup, now) if watched.backup else None,
    }
    stale, troubles = _stale(report), _troubles(report)
    report["status"] = "stale" if stale else "degraded" if troubles else "fresh"
    report["summary"] = _summary(report, stale, troubles)
    return report


def page_entry(page: PageState) -> PageEntry:
    return {
        "url": page.url,
        "source": page.source,
        "state": cast(PageStatus, page.state),
        "since": iso(page.since),
        "last_success_at": iso(page.last_success_at),
        "last_attempt_at": iso(page.last_attempt_at),
        "last_change_at": iso(page.last_change_at) if page.last_change_at else None,
        "error": page.error,
    }


def _stale(report: Report) -> list[str]:
    pages = sum(page["state"] == "stale" for page in report["pages"])
    return [
        *([counted(pages, "page")] if pages else []),
        *(f"{source['name']} (no page fetched)" for source in report["sources"] if not source["pages"]),
        *(NETWORKS[name].title for name, chain in report["chains"].items() if chain["state"] == "stale"),
    ]


def _troubles(report: Report) -> list[str]:
    pages = Counter(page["state"] for page in report["pages"])
    chains, jobs = report["chains"].values(), report["jobs"]
    # A source or a crawl that failed only through its pages is counted by them.
    unlisted = [s for s in report["sources"] if s["error"] and 0 < s["pages"] == s["fresh"]]
    counts = {
        "failing page": pages["failing"],
        "suspect page": pages["suspect"],
        "failing source": len(unlisted),
        "unpolled chain": sum(chain["state"] == "unpolled" for chain in chains),
        "failing node": sum(bool(node["problem"]) for chain in chains for node in chain["nodes"]),
        "disputed block": sum(chain["disputed"] for chain in chains),
        "pending sale": report["sales"]["pending"],
        "undelivered sale": report["sales"]["undelivered"],
        "overdue job": sum(job["state"] == "overdue" for job in jobs),
        "failed job": sum(bool(job["error"]) for job in jobs),
        "unsent notification": report["notifications"]["waiting"]
        if report["notifications"]["last_error"]
        else 0,
    }
    found = [counted(count, noun) for noun, count in counts.items() if count]
    if report["sales"].get("facilitator_error"):
        found.append("the facilitator refuses settlements")
    if (backups := report.get("backups")) and backups["state"] != "ok":
        found.append(f"the backup is {backups['state']}")
    return found


def _summary(report: Report, stale: list[str], troubles: list[str]) -> str:
    news = {f"{weight} change": count for weight, count in report["change_counts"].items()}
    news |= {"payment terms change": len(report["terms"]), "conflict": len(report["conflicts"])}
    parts = [f"Stale: {', '.join(stale)}." if stale else "Nothing is stale."]
    if troubles:
        parts.append(f"Needs attention: {', '.join(troubles)}.")
    parts.append(f"{', '.join(counted(n, noun) for noun, n in news.items() if n) or 'No changes'}.")
    return " ".join(parts)
