"""facts."""

from typing import Annotated, Any

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of

commands = typer.Typer()


@commands.command()
def facts(
    context: typer.Context,
    conflicts: Annotated[
        bool, typer.Option("--conflicts", help="List only where the documents disagree.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the facts that two documents state, with their quotes."""
    from crawler.facts import index
    from store.database import Store

    with Store(settings_of(context).store.path) as store:
        found = index.conflicts(store) if conflicts else index.listing(store)
        counts = index.summary(store)
    if as_json:
        print_json(found)
        return
    for fact in found:
        print(printable(_described(fact)), end="\n\n")
    hint = "" if counts["facts"] else " `secondsource crawl` builds the index."
    print(f"Confirmed facts: {counts['confirmed']}. Conflicts: {counts['conflicts']}.{hint}")


def _described(fact: dict[str, Any]) -> str:
    labels = [fact["tier"] or fact["status"], *(f"{name} {value}" for name, value in fact["scope"].items())]
    lines = [f"{fact['text']}  [{'; '.join(labels)}]", *filter(None, [fact.get("note")])]
    lines += [f"    “{quote['quote']}”\n      {quote['url']}" for quote in fact["quotes"]]
    return "\n".join(lines)
