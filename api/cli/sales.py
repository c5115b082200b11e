"""sales and mcp."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from api.cli.shell import JsonFlag, print_json, printable, terminal, with_service
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.service import Service

commands = typer.Typer()

_NEEDS_ATTENTION = {
    "pending": "not known to have settled; `serve` and --reconcile look them up on chain",
    "undelivered": "charged, but the buyer has not got the result; a refund may be due",
}


@commands.command()
def sales(
    context: typer.Context,
    status: Annotated[
        str | None,
        typer.Option(help="Only delivered, undelivered, pending, declined, expired, failed or claimed."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many of the newest to list.")] = 1000,
    reconcile: Annotated[bool, typer.Option("--reconcile", help="First look up pending sales.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the payment ledger."""
    from store import sales as ledger

    if status not in (None, *ledger.STATUSES):
        raise SecondsourceError("invalid_status", f"--status must be one of: {', '.join(ledger.STATUSES)}.")

    async def read(service: "Service") -> tuple[list[dict[str, Any]], dict[str, Any]]:
        if reconcile:
            if service.gate is None:
                raise SecondsourceError("payment_not_configured", "--reconcile needs a [payment] section.")
            await service.gate.reconcile()
        return ledger.listing(service.store, status=status, limit=limit), ledger.summary(service.store, 0)

    rows, totals = with_service(context, read)
    if as_json:
        print_json(rows)
    else:
        _show(rows, totals)


@commands.command()
def mcp(context: typer.Context) -> None:
    """Serve the tools to an MCP client over standard input and output, free."""

    async def serve(service: "Service") -> None:
        from api.agents.server import build

        await build(service, None).run_stdio_async()

    with_service(context, serve)


def _show(rows: list[dict[str, Any]], totals: dict[str, Any]) -> None:
    from rich.table import Table

    from api.payment.settings import dollars

    console = terminal()
    table = Table(box=None, pad_edge=False)
    for heading in ("id", "time", "status", "item", "amount", "payer", "transaction or reason"):
        table.add_column(heading, overflow="fold")
    for row in rows:
        marked = row["status"] in _NEEDS_ATTENTION
        table.add_row(
            str(row["id"]),
            row["created_at"],
            row["status"].upper() if marked else row["status"],
            row["item"],
            dollars(int(row["amount"])),
            row["payer"],
            printable(row["transaction"] or row["reason"] or ""),
            style="yellow" if marked else None,
        )
    console.print(table if rows else "No sales to list.")
    charged = totals["delivered"] + totals["undelivered"]
    console.print(f"Charged in all: {charged}, for {dollars(int(totals['revenue']))}.")
    for status, meaning in _NEEDS_ATTENTION.items():
        if totals[status]:
            console.print(f"{totals[status]} {status}: {meaning}.", style="yellow")
