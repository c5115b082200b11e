"""cite."""

import typer

commands = typer.Typer()
