"""The `secondsource` command."""

import errno
import io
import os
import sys
from contextlib import suppress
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


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"secondsource {version('secondsource')}")
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The TOML configuration.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Verified briefs on x402, Ethereum and Base gas, and USDC supply."""
    context.obj = config


def run() -> None:
    as_json = "--json" in sys.argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Pages hold characters that a narrow locale lacks, and JSON is UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8" if as_json else None, errors="backslashreplace")
    try:
        _run(as_json)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        print(
            f"secondsource: Cannot write {error.filename or 'the output'}: {error.strerror}.", file=sys.stderr
        )
        os._exit(2)  # an ordinary exit would try to write it again


def _run(as_json: bool) -> None:
    try:
        app(prog_name="secondsource")
    except SecondsourceError as error:
        print(f"secondsource: {printable(error.message)}", file=sys.stderr)
        if as_json:
            print_json(error.as_json())
        sys.exit(error.exit_code)
    finally:
        # A reader that has gone, as `head` does, is no fault.
        with suppress(BrokenPipeError):
            print(end="", flush=True)
