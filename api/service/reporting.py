"""The freshness report of a service."""

import time
from typing import cast

from api.config.settings import Settings
from api.service import Service
from schedules import freshness
from schedules._report import Notifications, Report
from schedules.health import Watched
from store import reports
from store.clock import parse_iso


def watched_by(settings: Settings) -> Watched:
    return Watched(
        settings.sources, settings.crawl, settings.chains, settings.report, settings.models, settings.backup
    )


def current_report(service: Service, period: float = freshness.DAY) -> Report:
    """It reads the whole period, so call it off the event loop."""
    now = time.time()
    return freshness.build(service.store, watched_by(service.settings), now, max(now - period, 0))


def stored_report(service: Service, id: int) -> Report | None:
    return cast(Report | None, reports.get(service.store, id))


async def send_report(service: Service) -> Report:
    """What the scheduler does for a report and for alerts, once, for those who schedule from outside."""
    from schedules import alerts, jobs, notify

    store, settings, watched = service.store, service.settings.notify, watched_by(service.settings)
    if settings.urls:
        notify.check_targets(settings)
        alerts.check(store, watched, settings, time.time())
    report = jobs.publish_report(store, watched, settings)
    await notify.deliver(store, settings, at_once=True)
    report["notifications"] = cast(Notifications, reports.delivery(store, parse_iso(report["since"])))
    return report
