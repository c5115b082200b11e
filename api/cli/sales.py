"""sales and mcp."""

import typer

commands = typer.Typer()
