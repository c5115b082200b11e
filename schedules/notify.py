"""Delivery through Apprise. Messages wait in the store, so retries survive a restart."""

import asyncio
import hashlib
import logging
import math
import re
import time
from typing import TYPE_CHECKING

from crawler.web import _network
from schedules.locks import held
from schedules.settings import NotifySettings
from schedules.threads import in_thread
from store import reports
from store.database import Store
from store.errors import ConfigError
from store.reports import Message, Waiting

if TYPE_CHECKING:
    from apprise import Apprise

log = logging.getLogger(__name__)

_SEND_SECONDS = 20
_LONGEST_RETRY = 600.0
_TYPES = {"report": "info", "alert": "warning", "recovery": "success"}
# Apprise's services that open their own connection. Each may also have an "s" at its end.
_NOT_HTTP = re.compile(r"(amqp|aprs|cups|deltachat|growl|irc|mailto|mqtt|nostr|rsyslog|smpp|xmpp)s?:", re.I)


def check_targets(settings: NotifySettings) -> None:
    """Raises ConfigError for a URL that Apprise cannot use. Sends nothing."""
    for number, url in enumerate(_targets(settings).values(), 1):
        _sender(url, number)


def past_the_proxy(settings: NotifySettings) -> list[int]:
    """The entries that connect directly, although [network] sends their host through the proxy."""
    found = []
    for number, url in enumerate(_targets(settings).values(), 1):
        if _NOT_HTTP.match(url):
            service = next(_sender(url, number).find())
            if _network.proxy_for(getattr(service, "smtp_host", "") or service.host, service.port or 0):
                found.append(number)
    return found


def queue(store: Store, settings: NotifySettings, message: Message, now: float) -> None:
    reports.queue(store, _targets(settings), message, now)


async def deliver(store: Store, settings: NotifySettings, *, at_once: bool = False) -> None:
    """Send what is due. `at_once` does not wait for the time of a retry."""
    waiting = reports.waiting_targets(store)
    if not waiting:
        return
    targets = _targets(settings)
    with held(store, "notify") as ours:
        if not ours:
            return
        # Kept for a while, in case the URL is only out of the configuration by mistake.
        for target in waiting - targets.keys():
            await store.submit(reports.abandon, store, target, time.time() - settings.give_up_after)
        drains = [
            _drain(store, settings, target, url, number, at_once)
            for number, (target, url) in enumerate(targets.items(), 1)
            if target in waiting
        ]
        # Every send ends before the lock is let go, even if another has crashed.
        for result in await asyncio.gather(*drains, return_exceptions=True):
            if result is not None:
                raise result


async def _drain(
    store: Store, settings: NotifySettings, target: str, url: str, number: int, at_once: bool
) -> None:
    # Recorded in the same thread, so that a shutdown during a send cannot cause a second one.
    def attempt(waiting: Waiting) -> bool:
        error = _send(url, number, waiting.message)
        wait = min(settings.retry_after * 2.0 ** min(waiting.tries, 20), _LONGEST_RETRY)
        reports.tried(store, waiting.id, error, time.time() + wait)
        if error:
            log.warning("%s. Trying again in %.0f s.", error, wait)
            if dropped := reports.abandon(store, target, time.time() - settings.give_up_after):
                log.error("Gave up on %d of the messages for notify.urls entry %d.", dropped, number)
        return error is None

    while waiting := reports.next_due(store, target, math.inf if at_once else time.time()):
        if not await in_thread(attempt, waiting):
            return


def _send(url: str, number: int, message: Message) -> str | None:
    """None, or why it failed."""
    _network.export()
    # As plain text, which Apprise escapes for the services that read HTML or Markdown.
    with _sender(url, number).notify(
        message.body, message.title, _TYPES[message.kind], "text", timeout=_SEND_SECONDS
    ) as result:
        if result:
            return None
        # Apprise's own words may quote the URL, so only the status is taken from them.
        status = re.search(r"error=([0-9]{3})\b", " ".join(entry.message for entry in result.logs()))
    cause = f"it answered HTTP {status[1]}" if status else "it could not be reached, or did not accept it"
    return f"A message to notify.urls entry {number} ({url.partition(':')[0]}) failed: {cause}"


def _sender(url: str, number: int) -> "Apprise":
    from apprise import Apprise

    sender = Apprise()
    if not sender.add(url):
        scheme = url.partition(":")[0].lower()
        hint = (
            'For a plain webhook, write "json://" in place of "http://", and "jsons://" for "https://".'
            if scheme in ("http", "https")
            else "Check it against Apprise's list of services."
        )
        raise ConfigError(f"notify.urls: Apprise cannot use entry {number} ({scheme}://…). {hint}")
    return sender


def _targets(settings: NotifySettings) -> dict[str, str]:
    urls = [url.get_secret_value() for url in settings.urls]
    return {hashlib.sha256(url.encode()).hexdigest()[:16]: url for url in urls}
