"""report, doctor, backup and restore."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of, terminal, with_service
from api.terminal._upkeep import COLOURS, show_report
from store.errors import NotFound, SecondsourceError

if TYPE_CHECKING:
    from api.service import Service
    from schedules._report import Report

commands = typer.Typer()


class _Format(StrEnum):
    text = "text"
    markdown = "markdown"
    html = "html"
    json = "json"


@commands.command()
def report(
    context: typer.Context,
    format: Annotated[_Format, typer.Option(help="How to write it.")] = _Format.text,
    since: Annotated[
        str | None, typer.Option(metavar="SPAN", help='How far back to look, such as "7d". [default: 1d]')
    ] = None,
    id: Annotated[int | None, typer.Option(metavar="N", help="Show a stored report instead.")] = None,
    send: Annotated[
        bool, typer.Option("--send", help="Store it, and deliver it and any alerts to notify.urls.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say what is fresh, what changed and whether briefs can pass. Exits 1 if anything is stale."""
    from api.service import reporting
    from schedules import render
    from store.settings import parse_duration

    if (since is not None) + (id is not None) + send > 1:
        raise SecondsourceError("invalid_usage", "Give only one of --since, --id and --send.")
    try:
        period = parse_duration("1d" if since is None else since)
    except ValueError as error:
        raise SecondsourceError("invalid_usage", f"--since: {error}.") from error

    async def work(service: "Service") -> "Report":
        if send:
            return await reporting.send_report(service)
        if id is None:
            return reporting.current_report(service, period)
        if stored := reporting.stored_report(service, id):
            return stored
        raise NotFound(f"There is no stored report {id}.")

    found = with_service(context, work)
    if as_json or format == _Format.json:
        print_json(found)
    elif format == _Format.text:
        show_report(found)
    else:
        print(render.as_html(found) if format == _Format.html else render.as_markdown(found), end="")
    undelivered = found["notifications"]["last_error"] if send else None
    if undelivered:
        print(f"secondsource: {printable(undelivered)}. It will be tried again.", file=sys.stderr)
    raise typer.Exit(1 if found["status"] == "stale" or undelivered else 0)


@commands.command()
def doctor(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Check the configuration, the store, each source and each node. Exits 1 if a check fails."""
    import asyncio

    from api.service.doctor import examine

    checks = asyncio.run(examine(context.obj))
    failed = sum(check.status == "failed" for check in checks)
    if as_json:
        print_json({"ok": not failed, "checks": [check._asdict() for check in checks]})
    else:
        console = terminal()
        for check in checks:
            console.print(check.status.ljust(8), style=COLOURS.get(check.status, "bold red"), end="")
            console.print(printable(f"{check.subject}: {check.finding}"), soft_wrap=True)
            if check.remedy:
                console.print(f"{'':8}{check.remedy}", soft_wrap=True)
        console.print(f"\n{failed} of {len(checks)} checks failed." if failed else "\nNo check failed.")
    raise typer.Exit(1 if failed else 0)


@commands.command()
def backup(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="By default, the next dated file in backup.folder."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Copy the store to one checked file. Safe while serving."""
    import time

    from schedules._backups import take
    from store import upkeep
    from store.database import Store

    settings = settings_of(context)
    path = settings.store.path
    # Opening would create it, and a backup of nothing would hide a wrong --config until the restore.
    if not path.exists():
        raise NotFound(f"There is no store at {path} to back up; check --config and store.path.")
    with Store(path) as store:
        if file is not None:
            upkeep.backup(store, file, overwrite=force)
        elif settings.backup:
            file = take(store, settings.backup, time.time())
        else:
            raise SecondsourceError("invalid_usage", "Name the FILE to write, or add a [backup] section.")
    size = file.stat().st_size
    if as_json:
        print_json({"path": str(file), "bytes": size})
    else:
        print(printable(f"Backed up {path} to {file} ({size / 2**20:,.1f} MiB)."))


@commands.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")],
    as_json: JsonFlag = False,
) -> None:
    """Check a backup and make it the store. The old store is moved aside. Stop the service first."""
    from store import _restore

    path = settings_of(context).store.path
    aside = _restore.restore(file, path)
    if as_json:
        print_json({"path": str(path), "replaced": aside and str(aside)})
        return
    print(printable(f"Restored {path} from {file}."))
    if aside:
        print(printable(f"The old store, with any sales made since the backup, is now {aside}."))
