"""changes, diff and review."""

import typer

commands = typer.Typer()
