"""The freshness report for people: its sections, and those as Markdown, HTML or plain text."""

from collections.abc import Sequence
from decimal import Decimal

from schedules import outline
from schedules._report import (
    BriefFigures,
    ChainState,
    ChangeGroup,
    Conflict,
    Edit,
    Notifications,
    PageEntry,
    Report,
    SalesFigures,
    TermsChange,
    Verdict,
)
from schedules.outline import Item, Section
from schedules.wording import counted, span, when

# The JSON has every entry; a reader needs to reach the end.
_MOST_LISTED = 40
_LONGEST_PASSAGE = 1000


def as_markdown(report: Report) -> str:
    return outline.markdown(title(report), sections(report))


def as_html(report: Report) -> str:
    return outline.page(title(report), sections(report))


def as_text(report: Report) -> str:
    return outline.plain(sections(report))


def title(report: Report) -> str:
    return f"Freshness report, {when(report['generated_at'])}: {report['status']}"


def sections(report: Report) -> list[Section]:
    period = f"Covers {when(report['since'])} to {when(report['generated_at'])}."
    found = [
        Section("", f"{report['summary']} {period}"),
        Section("Can briefs pass now?", items=[_verdict(kind) for kind in report["briefs_can_pass"]]),
        _sources(report),
        Section("Stale and failing pages", items=page_items(report["pages"])),
        _changes(report),
        Section("Conflicts", items=capped([_conflict(conflict) for conflict in report["conflicts"]])),
        _chains(report["chains"]),
        _briefs(report["briefs"]),
        _sales(report["sales"]),
        Section("Changed payment terms", items=capped([_terms(change) for change in report["terms"]])),
        _models(report),
        _backups(report),
        _jobs(report),
        _notifications(report["notifications"]),
    ]
    return [section for section in found if section.note or section.table or section.items]


def page_items(pages: Sequence[PageEntry]) -> list[Item]:
    order = ("stale", "failing", "suspect")
    troubled = sorted((p for p in pages if p["state"] in order), key=lambda page: order.index(page["state"]))
    return capped(
        [
            Item(
                page["url"],
                [
                    f"{page['state']} since {when(page['since'])}; "
                    f"last success {when(page['last_success_at'])}",
                    *filter(None, [page["error"]]),
                ],
            )
            for page in troubled
        ]
    )


def change_items(groups: Sequence[ChangeGroup], console_url: str | None = None) -> list[Item]:
    items = []
    for group in groups:
        details = [line for edit in group["edits"] for line in _edit(edit)]
        if group["more_edits"]:
            details.append(f"and {counted(group['more_edits'], 'more edit')}")
        pages = {page["url"]: page["change_id"] for page in group["pages"]}
        details += [f"{url} (change {id})" for url, id in list(pages.items())[:_MOST_LISTED]]
        if len(pages) > _MOST_LISTED:
            details.append(f"and {counted(len(pages) - _MOST_LISTED, 'more page')}")
        if console_url:
            details.append(f"{console_url.rstrip('/')}/changes/{group['pages'][0]['change_id']}")
        what = f"{counted(len(pages), 'page')} {group['kind']}"
        items.append(Item(f"{group['weight'].capitalize()}, {what}: {group['reason']}", details))
    return capped(items)


def _changes(report: Report) -> Section:
    note = "" if report["changes"] else "None."
    if report["first_found"]:
        note = f"The first crawl of a source found {counted(report['first_found'], 'page')}."
    return Section("Changes", note, items=change_items(report["changes"]))


def _edit(edit: Edit) -> list[str]:
    lines = [f"Under {edit['section']}"] if edit["section"] else []
    before, after = _trimmed(edit["before"], edit["after"]), _trimmed(edit["after"], edit["before"])
    if edit["before"] == edit["after"]:
        lines.append(f"In: {after}")
    elif before and after:
        lines += [f"Was: {before}", f"Now: {after}"]
    else:
        lines.append(f"Added: {after}" if after else f"Removed: {before}")
    for link in edit["links"]:
        lines.append(f"Link {link['text']}: {link['before'] or 'none'} → {link['after'] or 'none'}")
    return [*lines, *filter(None, [edit["note"]])]


def _trimmed(text: str, other: str) -> str:
    """From just before the first difference, and cut only between words, so that addresses stay whole."""
    if len(text) <= _LONGEST_PASSAGE:
        return text
    differs = next((at for at, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), len(other))
    start = text.rfind(" ", 0, max(min(differs, len(text)) - 80, 0)) + 1
    end = text.find(" ", start + _LONGEST_PASSAGE)
    return ("… " if start else "") + (text[start:] if end < 0 else f"{text[start:end]} …")


def _verdict(kind: Verdict) -> Item:
    return Item(f"{kind['type']}: {'yes' if kind['ok'] else 'no'}. {kind['reason'] or ''}".rstrip())


def _sources(report: Report) -> Section:
    sources = report["sources"]
    rows = [
        [s["name"], s["state"], f"{s['fresh']:,} of {s['pages']:,}", when(s["last_success_at"])]
        for s in sources
    ]
    return Section(
        "Sources",
        f"{counted(report['facts']['confirmed'], 'confirmed fact')}." if sources else "",
        _table(["Source", "State", "Fresh pages", "Last successful fetch"], rows),
        [Item(f"{source['name']}: {source['error']}") for source in sources if source["error"]],
    )


def _conflict(conflict: Conflict) -> Item:
    return Item(conflict["subject"], [f"“{side['quote']}” {side['url']}" for side in conflict["sides"]])


def _terms(change: TermsChange) -> Item:
    return Item(change["url"], [change["summary"]])


def _chains(chains: dict[str, ChainState]) -> Section:
    rows, items = [], []
    for name, chain in chains.items():
        lag = "–" if chain["lag_seconds"] is None else span(chain["lag_seconds"])
        counts = [f"{chain[key]:,}" for key in ("blocks", "disputed", "gap_blocks")]
        rows.append([name, chain["state"], lag, _share(chain["confirmed"], chain["blocks"]), *counts])
        items += [Item(f"{name}: {n['operator']} {n['problem']}") for n in chain["nodes"] if n["problem"]]
        if disputed := chain["disputed_blocks"][:5]:
            items.append(Item(f"{name}: latest disputed blocks: {', '.join(map(str, disputed))}"))
    header = ["Chain", "State", "Lag", "Coverage", "Blocks", "Disputed", "In gaps"]
    return Section("Chains", table=_table(header, rows), items=items)


def _briefs(briefs: BriefFigures) -> Section:
    if not briefs["total"]:
        return Section("Briefs", "None was asked for.")
    passed = (
        f"{briefs['passed']:,} of {briefs['total']:,} passed ({_share(briefs['passed'], briefs['total'])})."
    )
    return Section(
        "Briefs",
        f"{passed} Half took up to {briefs['p50_ms']:,.1f} ms, and 95% up to {briefs['p95_ms']:,.1f} ms.",
        items=[Item(f"{kind}: {n['passed']:,} of {n['total']:,}") for kind, n in briefs["by_type"].items()],
    )


def _sales(sales: SalesFigures) -> Section:
    counts = [f"{count:,} {status}" for status, count in sales.items() if isinstance(count, int) and count]
    meaning = {"pending": "its settlement is not known yet", "undelivered": "settled, but not delivered"}
    items = [
        Item(
            f"Sale {sale['id']}, {_usdc(sale['amount'])}: {meaning[sale['status']]}",
            [f"payer {sale['payer']}, since {when(sale['created_at'])}"],
        )
        for sale in sales["attention"]
    ]
    if refusal := sales.get("facilitator_error"):
        items.insert(0, Item(f"The facilitator refuses settlements: {refusal}."))
    note = f"{', '.join(counts)}. Settled: {_usdc(sales['revenue'])}." if counts else ""
    return Section("Sales", note, items=capped(items))


def _models(report: Report) -> Section:
    if not (models := report.get("models")):
        return Section("Models")
    return Section("Models", models["notice"] or f"In place, in {models['folder']}.")


def _backups(report: Report) -> Section:
    if not (backups := report.get("backups")):
        return Section("Backups", "None is scheduled; see [backup]." if "backups" in report else "")
    note = f"{backups['count']:,} of {backups['keep']:,} kept in {backups['folder']}."
    if backups["newest_at"]:
        note += f" The newest is from {when(backups['newest_at'])}."
    return Section("Backups", note + (" The next is overdue." if backups["state"] == "overdue" else ""))


def _jobs(report: Report) -> Section:
    rows = [
        [
            job["job"],
            job["every"] or "–",
            job["state"],
            when(job["last_run_at"]),
            "–" if job["state"] == "running" else when(job["next_due_at"]),
        ]
        for job in report["jobs"]
        if job["every"]
    ]
    items = [Item(f"{job['job']} failed: {job['error']}") for job in report["jobs"] if job["error"]]
    for miss in report["missed_jobs"]:
        fate = f"ran {span(miss['late_seconds'])} late" if miss["ran_at"] else "has not run"
        items.append(Item(f"{miss['job']} was due at {when(miss['due_at'])}, and {fate}."))
    header = ["Job", "Every", "State", "Last run", "Next due"]
    return Section("Jobs", table=_table(header, rows), items=capped(items))


def _notifications(delivery: Notifications) -> Section:
    if not delivery["last_error"] and not delivery["abandoned"]:
        return Section("Notifications")
    note = f"{delivery['waiting']:,} waiting, {delivery['abandoned']:,} given up."
    return Section("Notifications", note, items=[Item(error) for error in [delivery["last_error"]] if error])


def _table(header: list[str], rows: list[list[str]]) -> list[list[str]]:
    return [header, *rows] if rows else []


def capped(items: list[Item]) -> list[Item]:
    more = len(items) - _MOST_LISTED
    return items if more <= 0 else [*items[:_MOST_LISTED], Item(f"And {more:,} more.")]


def _share(part: int, whole: int) -> str:
    # Rounded down, so that 100% means all.
    return f"{part * 1000 // whole / 10:g}%" if whole else "–"


def _usdc(atomic: str) -> str:
    return f"{Decimal(atomic).scaleb(-6).normalize():f} USDC"
