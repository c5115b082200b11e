"""poll and readings."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of, with_service
from store.errors import ConfigError, SecondsourceError

if TYPE_CHECKING:
    from api.service import Service

commands = typer.Typer()

_HIGHEST = 2**53 - 1
_NEWEST_SHOWN = 20
_TIME = "An age like 24h, ISO 8601 or epoch seconds."


@commands.command()
def poll(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Record every block of the configured chains, until stopped."""
    import logging

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    healths = with_service(context, _follow_until_stopped)
    if as_json:
        print_json(healths)
        return
    for health in healths:
        print(
            f"{health['chain']}: {health['confirmed']} of {health['blocks']} blocks confirmed, "
            f"{health['disputed']} disputed, {health['gap_blocks']} in gaps"
        )


@commands.command()
def readings(
    context: typer.Context,
    chain: Annotated[str, typer.Argument(metavar="CHAIN", help="ethereum or base.")],
    first: Annotated[int | None, typer.Option("--from", metavar="N", min=0, max=_HIGHEST)] = None,
    last: Annotated[int | None, typer.Option("--to", metavar="N", min=0, max=_HIGHEST)] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help=_TIME)] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help=_TIME)] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List recorded blocks. Bounds are inclusive; the table, given none, shows the newest."""
    from api.service.readings import csv_lines, every_block, heights
    from store import blocks
    from store.database import Store

    if as_csv and as_json:
        raise SecondsourceError("invalid_usage", "Choose one of --csv and --json.")
    chain = chain.lower()
    with Store(settings_of(context).store.path) as store:
        low, high = heights(store, chain, first, last, since, until)
        if not (as_csv or as_json) and (first, last, since, until) == (None,) * 4:
            newest = blocks.between(store, chain, limit=_NEWEST_SHOWN, newest=True)
            low = newest[-1].number if newest else low
        rows = every_block(store, chain, low, high)
        if as_csv:
            sys.stdout.writelines(csv_lines(rows))
        elif as_json:
            _print_array(rows)
        else:
            _print_table(chain, rows)


async def _follow_until_stopped(service: "Service") -> list[dict[str, Any]]:
    import asyncio
    import signal
    import time

    from store.readings import health

    chains = service.settings.chains.configured()
    if not chains:
        raise ConfigError("No chain is configured: list two nodes under [[chains.base.nodes]] or ethereum.")
    started = time.time()
    following = asyncio.create_task(service.poller.follow())
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, following.cancel)
    await asyncio.wait([following])
    if not following.cancelled():
        following.result()
    return [health(service.store, chain, started, time.time()) for chain in chains]


def _print_array(rows: Iterable[dict[str, Any]]) -> None:
    print("[", end="")
    for position, row in enumerate(rows):
        print("," if position else "", json.dumps(row), sep="\n", end="")
    print("\n]")


def _print_table(chain: str, rows: Iterable[dict[str, Any]]) -> None:
    from api.briefs.onchain import MEASURES, exact

    line = "{:>10}  {:20}  {:>26}  {:>24}  {:>32}  {}".format
    empty = True
    for row in rows:
        if empty:
            print(line("block", "time", "base fee (gwei)", "gas limit", "USDC supply", "finality"))
        empty, cells = False, []
        for name, measure in MEASURES.items():
            status, value = row[name]["status"], row[name]["value"]
            amount = "" if value is None else exact(int(value), measure.decimals)
            cells.append(amount if status == "confirmed" else f"{status} {amount}".strip())
        print(line(row["block"], row["timestamp"].replace(".000", ""), *cells, row["finality"]))
    if empty:
        print(printable(f"No {chain} blocks are recorded in this range. `secondsource poll` records them."))
