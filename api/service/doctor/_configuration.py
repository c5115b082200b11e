"""Settings that are valid, but would disappoint."""

import time
from itertools import pairwise
from pathlib import Path

from api.config.settings import Settings
from api.service.doctor._check import Check
from crawler.chain.networks import NETWORKS
from crawler.reading import models
from schedules.notify import check_targets, past_the_proxy
from schedules.timetable import parse
from schedules.wording import span
from store.errors import SecondsourceError


def checks(settings: Settings, path: Path | None) -> list[Check]:
    found = [Check("configuration", "ok", f"{path} is valid" if path else "the built-in defaults are in use")]

    def warn(finding: str, remedy: str) -> None:
        found.append(Check("configuration", "warning", finding, remedy))

    if not settings.sources:
        warn("there is no source, so x402 briefs will fail", "Add [[sources]].")
    for name in sorted(NETWORKS.keys() - settings.chains.configured().keys()):
        warn(f"{name} has no nodes, so briefs about it will fail", f"Add two [[chains.{name}.nodes]].")
    for every, name in {source.every: source.name for source in settings.sources}.items():
        times = [time.time()]
        for _ in range(200):
            times.append(parse(every or settings.crawl.every).after(times[-1]))
        gap = max(later - earlier for earlier, later in pairwise(times))
        if gap >= settings.crawl.stale_after:
            crawls = f"crawls of {name}" if every else "crawls"
            warn(
                f"{crawls} are up to {span(gap)} apart, so pages go stale between them",
                f"Crawl more often ({'its every' if every else 'crawl.every'}), or raise crawl.stale_after.",
            )
    if settings.payment and settings.operator.token is None:
        warn("payments are on and there is no token, so the console is closed", "Set operator.token.")
    if settings.notify.urls:
        try:
            check_targets(settings.notify)
        except SecondsourceError as error:
            found.append(Check("notify", "failed", error.message, "Mend notify.urls."))
        else:
            finding = "Apprise accepts every URL; `report --send` tries them"
            found.append(Check("notify", "ok", finding))
            for number in past_the_proxy(settings.notify):
                finding = f"notify.urls entry {number} is not HTTP, so it bypasses the proxy"
                remedy = (
                    "Use a webhook; or, if its host can be reached directly, list it in network.no_proxy."
                )
                found.append(Check("notify", "warning", finding, remedy))
    prepared = models.status(settings.models)
    finding = prepared.notice or f"they are ready in {prepared.folder}"
    return [*found, Check("models", "ok" if prepared.ready else "warning", finding)]
