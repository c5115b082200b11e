"""The `secondsource` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli import (
    ask,
    chain,
    changes,
    checks,
    citations,
    facts,
    pages,
    preflight,
    sales,
    serve,
    start,
    upkeep,
)
from api.cli.shell import print_json, printable
from store.errors import SecondsourceError

# Plain help, because importing Rich would triple the time that --help takes.
app = typer.Typer(
    rich_markup_mode=None, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
for module in (start, ask, serve, pages, facts, chain, changes, upkeep, sales, checks, citations, preflight):
    app.add_typer(module.commands)


@app.callback()
def main(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The TOML configuration.")] = None,
) -> None:
    """Verified briefs on x402, Ethereum and Base gas, and USDC supply."""
    context.obj = config


def run() -> None:
    try:
        app(prog_name="secondsource")
    except SecondsourceError as error:
        if "--json" in sys.argv:
            print_json(error.as_json())
        print(f"secondsource: {printable(error.message)}", file=sys.stderr)
        sys.exit(error.exit_code)
