"""crawl, accept and export."""

import typer

commands = typer.Typer()
