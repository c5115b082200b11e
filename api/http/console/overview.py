"""At a glance: whether briefs can pass right now, and what needs the operator."""

import time
from collections import Counter

from fastapi import Request, Response

from api.http.console.chains import charts_of
from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from api.service.changes import reading
from api.service.reporting import watched_by
from schedules import due, health
from store import briefs, facts, lookups, reviews, runs, sales, terms

_HOUR, _DAY = 3600, 86400
_LISTED = 6

router = operator_router()


@router.get("")
def overview(request: Request, service: CurrentService) -> Response:
    from api.http.console import _conflicts

    # Not the freshness report, which would diff a whole day's changes on every visit.
    store, watched, now = service.store, watched_by(service.settings), time.time()
    pages = health.page_states(store, watched, now)
    chains = health.chain_states(store, watched, now - _HOUR, now)
    changes = reading.listing(store, reviews.Choice(unread=True), _LISTED)
    return page(
        request,
        "overview.html",
        now=now,
        kinds=health.briefs_can_pass(store, watched, pages, chains, now),
        counts=Counter(entry.state for entry in pages),
        sources=health.source_states(store, watched, pages),
        troubled=[entry for entry in pages if entry.state in ("stale", "failing")],
        held=lookups.held(store),
        facts=Counter(facts.counts(store)),
        conflicts=sum(conflict.stands for conflict in _conflicts.listing(store)),
        changes=changes,
        impacts=reading.impacts(store, changes),
        chains=chains,
        fees={name: charts_of(store, name, now - _HOUR, now)["base_fee"] for name in chains},
        briefs=briefs.stats(store, now - _DAY),
        sales=sales.summary(store, now - _DAY),
        terms=terms.changes(store, now - 7 * _DAY, 3),
        jobs=due.job_states(store, now),
        last_crawl=runs.last(store, "crawl", finished=True),
    )
