"""preflight and observe."""

import typer

commands = typer.Typer()
