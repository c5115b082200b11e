"""Alert once when something goes stale or a material change lands, and once on recovery."""

from collections.abc import Sequence

from crawler.chain.networks import NETWORKS
from schedules import digest, health, notify, outline, render
from schedules.freshness import DAY, page_entry
from schedules.health import Watched
from schedules.locks import held
from schedules.outline import Item, Section
from schedules.settings import NotifySettings
from schedules.wording import counted
from store import changes, reports, runs
from store.database import Store
from store.reports import Message
from store.snapshots import PageState

_LONGEST_CRAWL_WAIT = 900


def check(
    store: Store, watched: Watched, settings: NotifySettings, now: float, *, chains: bool = True
) -> list[Message]:
    """Queue what is new, and return it. A message and the note that it was raised are one transaction."""
    with held(store, "alerts") as ours:
        if not ours:
            return []
        messages = _chains(store, watched, settings, now) if chains else []
        # A crawl finds one edit page by page, and brings stale pages back one by one.
        crawl = runs.active(store, "crawl")
        if crawl is None or now - crawl.started_at > _LONGEST_CRAWL_WAIT:
            messages += _pages(store, watched, settings, now) + _changes(store, settings, now)
        return messages


def _pages(store: Store, watched: Watched, settings: NotifySettings, now: float) -> list[Message]:
    known = _open(store, "page", "source")
    pages = {f"page:{page.page_id}": page for page in health.page_states(store, watched, now)}
    crawled = health.last_outcomes(store)
    sources = {f"source:{s['name']}": s for s in health.source_states(store, watched, list(pages.values()))}
    stale = {key for key, page in pages.items() if page.state == "stale"}
    # A source that has pages is spoken for by them.
    stale |= {
        key
        for key, source in sources.items()
        if not source["pages"] and (source["name"] in crawled or key in known)
    }
    raised, ended = sorted(stale - known), sorted(known - stale)
    gone_stale = [pages[key] for key in raised if key in pages]
    if _more_will_follow(gone_stale, list(pages.values()), watched.crawl.stale_after):
        raised, gone_stale = [key for key in raised if key not in pages], []

    messages = []
    if raised:
        empty = [sources[key] for key in raised if key in sources]
        items = [Item(f"{source['name']} has no page: {source['error']}") for source in empty]
        items += render.page_items([page_entry(page) for page in gone_stale])
        messages.append(_message("alert", f"Stale: {_named(gone_stale, [s['name'] for s in empty])}", items))
    # What was removed, or is no longer configured, has not recovered.
    back = [pages[key] for key in ended if key in pages and pages[key].state != "removed"]
    filled = [sources[key]["name"] for key in ended if key in sources]
    if back or filled:
        items = render.capped([Item(name) for name in (*filled, *(page.url for page in back))])
        messages.append(_message("recovery", f"Recovered: {_named(back, filled)}", items))
    return _raise(store, settings, messages, raised, ended, now)


def _more_will_follow(
    gone_stale: Sequence[PageState], pages: Sequence[PageState], stale_after: float
) -> bool:
    """Pages go stale as far apart as they were fetched. Waiting for one crawl's pages makes one alert."""
    if not gone_stale:
        return False
    horizon = min(page.last_success_at for page in gone_stale) + max(stale_after / 48, 5)
    return any(page.state not in ("stale", "removed") and page.last_success_at <= horizon for page in pages)


def _chains(store: Store, watched: Watched, settings: NotifySettings, now: float) -> list[Message]:
    known = _open(store, "chain")
    # Short, because only the lag and the latest disputes are needed.
    since = now - watched.report.chain_stale_after
    chains = {
        f"chain:{name}": chain for name, chain in health.chain_states(store, watched, since, now).items()
    }
    stale = {key for key, chain in chains.items() if chain["state"] == "stale"}
    messages = []
    for key, chain in chains.items():
        title = NETWORKS[chain["chain"]].title
        if key in stale - known:
            messages.append(_message("alert", f"Stale: {title}", [Item(health.chain_trouble(chain))]))
        elif key in known - stale:
            confirmed = Item(f"{title} block {chain['confirmed_block']} is confirmed.")
            messages.append(_message("recovery", f"Recovered: {title}", [confirmed]))
    return _raise(store, settings, messages, sorted(stale - known), sorted(known - stale), now)


def _changes(store: Store, settings: NotifySettings, now: float) -> list[Message]:
    cursor = reports.alerted_change(store)
    # When alerts are first turned on, the history is not news.
    new = changes.listing(store, since=now - DAY if cursor is None else 0, after_id=cursor or 0)
    if not new:
        return []
    first_sightings = reports.first_sightings(store, cursor or 0)
    material = [change for change in new if change.weight == "material" and change.id not in first_sightings]
    messages = []
    if material:
        pages = counted(len({change.page_id for change in material}), "page")
        items = render.change_items(digest.grouped(store, material), settings.console_url)
        messages.append(_message("alert", f"Material change on {pages}", items))
    with store.write():
        reports.set_alerted_change(store, new[0].id)
        return _raise(store, settings, messages, [], [], now)


def _raise(
    store: Store,
    settings: NotifySettings,
    messages: list[Message],
    raised: list[str],
    ended: list[str],
    now: float,
) -> list[Message]:
    if messages or ended:
        with store.write():
            reports.move_alerts(store, raised, ended, now)
            for message in messages:
                notify.queue(store, settings, message, now)
    return messages


def _open(store: Store, *kinds: str) -> set[str]:
    return {subject for subject in reports.open_alerts(store) if subject.partition(":")[0] in kinds}


def _named(pages: Sequence[PageState], sources: Sequence[str]) -> str:
    of = ", ".join(sorted({page.source for page in pages}))
    return ", ".join([*sources, *([f"{counted(len(pages), 'page')} of {of}"] if pages else [])])


def _message(kind: str, title: str, items: Sequence[Item]) -> Message:
    return Message(kind, title, outline.plain([Section("", items=items)]))
