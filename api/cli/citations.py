"""cite."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of
from store.errors import NotFound, SecondsourceError

if TYPE_CHECKING:
    from api.briefs.model import Brief

commands = typer.Typer()


@commands.command()
def cite(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Rows as JSON or CSV, a brief, or check's JSON; - is stdin."),
    ] = None,
    brief: Annotated[str | None, typer.Option(metavar="ID", help="Cite a stored brief's quotes.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of a packet.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a citation table from evidence rows."""
    from api.tools.citations.inputs import cite_brief, cite_file
    from api.tools.citations.schema import packet_schema
    from api.tools.citations.table import delivered

    if (file is not None) + (brief is not None) + schema != 1:
        raise SecondsourceError("invalid_input", "Give one of FILE, --brief ID and --schema.")
    if file is not None:
        report = cite_file(file)
    elif brief is not None:
        report = cite_brief(_stored_brief(context, brief))
    else:
        return print_json(packet_schema())
    if as_json:
        return print_json(delivered(report))
    notes = " ".join([report.summary, *report.warnings])
    return print(printable(f"{report.citation_markdown}\n\n{notes}\n\nresultDigest: {report.result_digest}"))


def _stored_brief(context: typer.Context, id: str) -> "Brief":
    from api.briefs.model import Brief
    from store import briefs
    from store.database import Store

    with Store(settings_of(context).store.path) as store:
        found = briefs.get(store, id) if id.isascii() else None
    if found is None:
        raise NotFound(f"{store.path} holds no brief with that id. Free briefs are pruned in time.")
    return Brief.model_validate(found)
