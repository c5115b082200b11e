"""poll and readings."""

import typer

commands = typer.Typer()
