"""ask."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, terminal, with_service
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.briefs.model import Brief
    from api.service import Service

commands = typer.Typer()


@commands.command()
def ask(
    context: typer.Context,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="3 to 500 characters, in quotes.")],
    type: Annotated[
        str | None,
        typer.Option(metavar="T", help="Skip phrase matching: base_gas, eth_gas, usdc_supply or x402_spec."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the routing, and why each candidate was kept or dropped.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Answer a question with a verified brief."""
    from api.terminal.briefs import say, show_brief

    brief, explanation = with_service(context, lambda service: _answer(service, question, type))
    if explain:
        # Beside JSON it goes to standard error, so that the output still parses.
        console = terminal(stderr=as_json)
        for line in explanation:
            say(console, line.lstrip(), indent=len(line) - len(line.lstrip()))
        console.print()
    if as_json:
        print_json(brief.model_dump(mode="json"))
    else:
        show_brief(terminal(), brief)
    raise typer.Exit(0 if brief.status == "pass" else 1)


async def _answer(service: "Service", text: str, type: str | None) -> tuple["Brief", list[str]]:
    from store import snapshots

    question = service.briefs.route(text, type)
    if question.type == "x402_spec" and service.settings.sources and not snapshots.current(service.store):
        await _crawl_first(service)
    brief, draft = await service.briefs.make(question)
    await service.briefs.save(brief)
    return brief, [f"Routed to {question.type}: {question.why}.", *draft.explanation]


async def _crawl_first(service: "Service") -> None:
    from api.cli.pages import crawl_progress
    from crawler.pages.launch import crawl

    _note("The store is empty, so the sources are crawled first. This can take a few minutes.")
    try:
        with crawl_progress() as show:
            outcome = await crawl(
                service.store.path,
                service.settings.crawl,
                service.settings.sources,
                show,
                models=service.settings.models,
            )
    except SecondsourceError as error:
        if error.code != "crawl_running":
            raise
        _note(error.message)
    else:
        for source in outcome.sources:
            if source.failures:
                first = source.failures[0]
                _note(f"{source.name}: {source.failed} failed, such as {first['url']}: {first['error']}")


def _note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
