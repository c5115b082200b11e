"""preflight, observe and collect."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of
from store.errors import ConfigError

if TYPE_CHECKING:
    from api.tools.preflight.model import Preflight

commands = typer.Typer()

_MEANINGS = {
    "HISTORICAL_CONTEXT": "the proposal matches an offer that was seen before. This is not an approval.",
    "MATERIAL_DIFFERENCE": "the proposal matches none of the offers last seen.",
    "UNKNOWN": "there is nothing to compare the proposal with.",
    "UNSUPPORTED": "this network or asset cannot be compared.",
}


@commands.command()
def preflight(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A JSON proposal, or a 402 reply saved by curl -si; - is stdin."),
    ],
    as_json: JsonFlag = False,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The resource, in place of the file's.")
    ] = None,
) -> None:
    """Compare a proposed payment with the terms last seen."""
    from api.files import read_text
    from api.tools.preflight._replies import look_up_file
    from store.database import Store

    text = read_text(file)
    with Store(settings_of(context).store.path) as store:
        reply = look_up_file(store, text, str(file), url)
    if as_json:
        print_json(reply.model_dump())
    else:
        print(printable(_describe(reply)))
    # Only a match exits 0, so that `preflight && pay` never takes missing evidence for a yes.
    raise typer.Exit(0 if reply.result_state == "HISTORICAL_CONTEXT" else 1)


@commands.command()
def observe(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines; - reads standard input.")],
    as_json: JsonFlag = False,
) -> None:
    """Import captured 402 replies for the preflight."""
    import time

    from api.files import read_text
    from api.tools.preflight.captures import read_captures
    from store import terms
    from store.database import Store

    captures = read_captures(read_text(file), str(file), time.time())
    with Store(settings_of(context).store.path) as store:
        recorded = terms.record(store, captures)
    counts = {
        "captures": len(captures),
        "imported": recorded.added,
        "already_known": len(captures) - recorded.added,
        "without_terms": sum(not capture.offers for capture in captures),
        "changes": recorded.changes,
    }
    if as_json:
        print_json(counts)
    else:
        print(_counted(counts))


@commands.command()
def collect(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Read the catalogues and probe the resources in [terms], once."""
    import asyncio

    from crawler.terms import launch

    settings = settings_of(context)
    if not settings.terms.enabled:
        raise ConfigError("There is nothing to collect; add [[terms.catalogues]] or [[terms.probes]].")
    outcome = asyncio.run(launch.collect(settings.store.path, settings.terms))
    if as_json:
        print_json(outcome.as_json())
    else:
        print(_counted({name: count for name, count in vars(outcome).items() if name != "failures"}))
        for failure in outcome.failures:
            print(printable("FAILED {url}: {error}".format(**failure)))
    raise typer.Exit(0 if outcome.ok else 1)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items())


def _describe(reply: "Preflight") -> str:
    lines = [f"{reply.result_state}: {_MEANINGS[reply.result_state]}", *reply.material_findings]
    compared = reply.payment_term_comparisons
    if seen := compared.observed_terms:
        amount = " to ".join(dict.fromkeys([seen.amount_min, seen.amount_max]))
        rows = [
            ("network", compared.network, seen.networks[0]),
            ("asset", compared.asset, seen.asset),
            ("payee", compared.payTo, seen.payTo),
            ("amount", compared.amount, amount),
            ("observed", reply.evidence_freshness.state, compared.observed_at or "undated"),
        ]
        lines += ["", *(f"  {name:<9}{state:<25}{value}" for name, state, value in rows)]
    return "\n".join([*lines, "", *reply.limitations])
