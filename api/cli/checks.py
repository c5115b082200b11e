"""check and verify."""

import typer

commands = typer.Typer()
