"""changes, diff and review."""

import getpass
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of, terminal
from schedules.wording import counted
from store.clock import iso
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.service.changes.plain import Row
    from store.database import Store

commands = typer.Typer()

_SHOWN = 100
_STYLES = {
    "plain": "",
    "heading": "bold cyan",
    "context": "dim",
    "removed": "red",
    "added": "green",
    "removed word": "red reverse",
    "added word": "green reverse",
}


class _Weight(StrEnum):
    material = "material"
    minor = "minor"


@commands.command()
def changes(
    context: typer.Context,
    unread: Annotated[bool, typer.Option("--unread", help="Only those that nobody has reviewed.")] = False,
    weight: Annotated[_Weight | None, typer.Option(help="Only those of this weight.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, metavar="N", help=f"At most N. Default: {_SHOWN}, or all in JSON."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List changes to the watched pages, newest first."""
    from api.service.changes.reading import listing
    from store.reviews import Choice, unread_counts

    with _store(context) as store:
        found = listing(
            store, Choice(unread, weight and weight.value), limit or (None if as_json else _SHOWN)
        )
        waiting = unread_counts(store)
    if as_json:
        return print_json([change.model_dump() for change in found])
    if not found:
        return print(
            "No changes match."
            if unread or weight
            else "No changes yet; `secondsource crawl` looks for them."
        )
    rows: list[Row] = []
    for change in found:
        when = change.detected_at[:16].replace("T", " ")
        facts = f"{change.id:>5}  {when}  {change.kind:<7}  {change.weight:<8}"
        line = f"{' ' if change.reviewed else '*'}{facts}  {change.url}"
        rows.append([("context" if change.reviewed else "plain", line), ("context", f"  {change.reason}")])
    footer = f"* unread: {waiting['material']} material, {waiting['minor']} minor. Times are UTC."
    if len(found) == (limit or _SHOWN):
        footer += f" These are the newest {len(found)}; --limit shows more."
    return _show([*rows, [], [("context", footer)]])


@commands.command()
def diff(
    context: typer.Context,
    id: Annotated[int, typer.Argument(help="A change, as `changes` lists it.")],
    since_review: Annotated[
        bool, typer.Option("--since-review", help="Show all that changed on its page since the last review.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a change, and the facts and briefs that it touched."""
    from api.service.changes import plain, reading

    with _store(context) as store:
        if since_review:
            page = reading.find(store, id)
            shown = reading.compare(store, *reading.since_review(store, page.page_id))
            rows: list[Row] = [[("heading", f"Since the last review: {page.url}")], *plain.diff_rows(shown)]
        else:
            shown = change = reading.detail(store, id)
            rows = [
                [("heading", f"Change {change.id}, {change.kind} {change.detected_at}: {change.url}")],
                [("plain", f"{change.weight}: {change.reason}")],
                *plain.diff_rows(change),
                *plain.impact_rows(change),
            ]
    return print_json(shown.model_dump()) if as_json else _show(rows)


@commands.command()
def review(
    context: typer.Context,
    id: Annotated[int | None, typer.Argument(help="A change, as `changes` lists it.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unread change, in place of ID.")] = False,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Kept with the review.")] = "",
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reviewer. Default: your login name.")
    ] = None,
    as_json: JsonFlag = False,
    undo: Annotated[bool, typer.Option("--undo", help="Make it unread again. Its notes are kept.")] = False,
) -> None:
    """Mark a change as reviewed."""
    from api.service.changes import reviewing
    from store.reviews import Choice, unread_counts

    if everything == (id is not None):
        raise SecondsourceError("invalid_review", "Give either the ID of one change or --all.")
    if undo and (everything or note):
        raise SecondsourceError("invalid_review", "--undo takes the ID of one change, and no --note.")
    reviewer = _login_name() if by is None else by
    result: dict[str, object]
    with _store(context) as store:
        if id is None:
            count = reviewing.review_unread(store, Choice(), reviewer, note)
            result, what = {"count": count}, counted(count, "change")
        elif undo:
            reviewing.undo(store, id)
            result, what = {"id": id, "reviewed": False}, f"change {id}"
        else:
            made = reviewing.review(store, id, reviewer, note)
            result = {"id": id, "reviewed": True, **made._asdict(), "reviewed_at": iso(made.reviewed_at)}
            what = f"change {id}"
        left = sum(unread_counts(store).values())
    if as_json:
        return print_json({**result, "unread": left})
    return print(f"Marked {what} as {'unread' if undo else 'reviewed'}; {left} still unread.")


def _store(context: typer.Context) -> "Store":
    from store.database import Store

    return Store(settings_of(context).store.path)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def _show(rows: Iterable["Row"]) -> None:
    from rich.text import Text

    from api.service.changes.plain import bracketed

    console = terminal()
    for row in rows:
        if console.color_system is None or console.no_color:
            print(printable(bracketed(row)))
        else:
            # The terminal wraps, not Rich, which would break a long address in two.
            console.print(
                Text.assemble(*((printable(text), _STYLES[role]) for role, text in row)), soft_wrap=True
            )
