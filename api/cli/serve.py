"""serve."""

from typing import Annotated

import typer

from api.cli.shell import settings_of

commands = typer.Typer()


@commands.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    no_jobs: Annotated[
        bool, typer.Option("--no-jobs", help="Only answer: run neither the poller nor the scheduler.")
    ] = False,
    access_log: Annotated[
        bool, typer.Option("--access-log", help="Log each request's route, status and time.")
    ] = False,
) -> None:
    """Run the API, the block poller and the scheduled jobs."""
    from api.http import server

    server.serve(settings_of(context), host, port, not no_jobs, access_log=access_log)
