"""crawl, preview, accept and export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of, terminal
from api.terminal._upkeep import show_outcome
from schedules.wording import counted
from store.errors import ConfigError

if TYPE_CHECKING:
    from crawler.pages.outcome import Progress

commands = typer.Typer()

_LOG_EVERY = 5.0


@commands.command()
def crawl(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Fetch every source once, and index its facts."""
    import asyncio

    from crawler.pages import launch

    settings = settings_of(context)
    if not settings.sources:
        raise ConfigError("There is nothing to crawl; add a [[sources]] section to the configuration.")
    with crawl_progress() as show:
        outcome = asyncio.run(
            launch.crawl(settings.store.path, settings.crawl, settings.sources, show, models=settings.models)
        )
    if as_json:
        print_json(outcome.as_json())
    else:
        show_outcome(outcome)
    raise typer.Exit(0 if outcome.ok else 1)


@commands.command()
def preview(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page's address.")],
    keep: Annotated[
        list[str] | None, typer.Option(metavar="CSS", help="Try this selector as `keep`.")
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="CSS", help="Try this selector as `drop`.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what a crawl would store for one address, without storing it."""
    from api.terminal._preview import preview_json, show_preview
    from crawler.pages import _preview
    from crawler.text.model import Selection

    settings, selection = settings_of(context), Selection(tuple(keep or ()), tuple(drop or ()))
    found = _preview.preview(url, settings.store.path, settings.crawl, settings.sources, selection)
    if as_json:
        print_json(preview_json(found))
    else:
        show_preview(found)
    raise typer.Exit(1 if found.outcome in ("failed", "suspect") else 0)


@commands.command()
def accept(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page's address.")],
    as_json: JsonFlag = False,
) -> None:
    """Accept a page's suspect version as a real rewrite."""
    from crawler.facts.index import rebuild
    from crawler.pages import history
    from store.database import Store

    settings = settings_of(context)
    with Store(settings.store.path) as store:
        accepted = history.accept(store, url)
        rebuild(store, settings.sources, settings.models)
    if as_json:
        print_json({"url": accepted.url, "version_id": accepted.version_id, "outcome": accepted.outcome})
    else:
        print(f"Version {accepted.version_id} is now the good version of {printable(accepted.url)}.")


@commands.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file; .warc.gz is compressed.")],
    latest: Annotated[bool, typer.Option("--latest", help="Only each page's current version.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the snapshots as a WARC archive."""
    from crawler.pages import warc
    from store.database import Store

    with Store(settings_of(context).store.path) as store:
        count = warc.export(store, file, latest_only=latest)
    if as_json:
        print_json({"file": str(file), "versions": count})
    else:
        print(f"Wrote {counted(count, 'version')} to {printable(str(file))}.")


@contextmanager
def crawl_progress() -> Iterator[Callable[["Progress"], None]]:
    """On standard error: a spinner on a terminal, and a line now and then anywhere else."""
    import sys
    import time

    if sys.stderr.isatty():
        with terminal(stderr=True).status("Starting the crawl") as status:
            yield lambda progress: status.update(str(progress))
        return
    due = 0.0

    def log(progress: "Progress") -> None:
        nonlocal due
        if time.monotonic() >= due or progress.stage == "indexing":
            due = time.monotonic() + _LOG_EVERY
            print(progress, file=sys.stderr, flush=True)

    yield log
