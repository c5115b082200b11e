"""report, doctor and backup."""

import typer

commands = typer.Typer()
