"""demo, init and models."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of

commands = typer.Typer()


@commands.command()
def demo(
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Serve a checkout of the x402 repository, not the sample pages."),
    ] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Keep the service running after the tour.")] = False,
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="The service's port; by default a free one.")
    ] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Take a tour: offline, on samples, in a temporary store."""
    from api.demo.tour import run

    raise typer.Exit(0 if run(corpus, port=port, keep_serving=serve, as_json=as_json) else 1)


@commands.command()
def init(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Write the built-in configuration to a file, for editing."""
    from api import config

    path = config.locate(context.obj) or config.LOCAL_FILE
    config.write_defaults(path)
    if as_json:
        print_json({"path": str(path.absolute())})
    else:
        print(printable(f"Wrote {path}. Edit it, then run `secondsource doctor` to check it."))


@commands.command()
def models(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Download and prepare the models that read the documents."""
    from dataclasses import asdict

    from crawler.web import _network

    settings = settings_of(context)
    _network.export()  # before the hub's client is imported, which is when it reads the environment
    from crawler.reading._prepare import prepare
    from crawler.reading.models import home, status

    prepare(home(settings.models), lambda step: print(step, file=sys.stderr))
    if as_json:
        print_json(asdict(status(settings.models)))
    else:
        print(printable(f"The models are ready in {home(settings.models)}."))
