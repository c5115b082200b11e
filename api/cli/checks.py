"""check and verify."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of

if TYPE_CHECKING:
    from api.briefs.findings import Citation, Findings

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON with text and sources, or - for stdin.")],
    as_json: JsonFlag = False,
) -> None:
    """Check a text against the sources that it cites."""
    from api.files import read_json
    from api.tools.factcheck._judge import Judge
    from api.tools.factcheck.loading import check_input
    from crawler.reading.models import load
    from store.database import Store

    settings = settings_of(context)
    with ExitStack() as opened:
        # Only a source that names a URL needs the store, and opening it would create one.
        store = cache(lambda: opened.enter_context(Store(settings.store.path)))
        findings = check_input(read_json(file), store, file.parent, judge=Judge(load(settings.models)))
    _report(findings, as_json)


@commands.command()
def verify(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="BRIEF", help="A brief's file or address, or - for stdin.")],
    seller: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this service for the bodies of changed pages.")
    ] = None,
    bodies: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder of cited bodies, each named by its SHA-256.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Audit a brief against your own configured publishers and nodes."""
    import asyncio
    import time

    from api.briefs.verify._fetching import fetch_brief, is_address
    from api.briefs.verify.audit import audit_brief
    from api.briefs.verify.reading import read_brief
    from api.briefs.verify.witnesses import gather
    from api.files import read_json

    settings = settings_of(context)
    if is_address(str(file)):
        brief, origin = asyncio.run(fetch_brief(file, settings.crawl.timeout))
        seller = seller or origin
    else:
        brief = read_brief(read_json(Path(file)), str(file))
    seen = asyncio.run(gather(brief, settings, seller, bodies))
    _report(audit_brief(brief, seen, settings.sources, time.time()), as_json)


def _report(findings: "Findings", as_json: bool) -> None:
    if as_json:
        print_json(findings.model_dump())
    else:
        for line in _lines(findings):
            print(printable(line).replace("\n", " "))
    raise typer.Exit(0 if findings.passed else 1)


def _lines(findings: "Findings") -> list[str]:
    lines = []
    for claim in findings.verified_claims:
        lines += [f"VERIFIED  {claim.claim_text}", *map(_place, claim.source_citations), ""]
    for issue in findings.issues:
        lines.append(f"{issue.issue_type} ({issue.reason})  {issue.claim_text}")
        if issue.found_in_output != issue.claim_text:
            lines.append(f"  found     {issue.found_in_output}")
        if issue.expected_from_source not in [citation.passage for citation in issue.source_citations]:
            lines.append(f"  expected  {issue.expected_from_source}")
        lines += [*map(_place, issue.source_citations), ""]
    for gap in findings.coverage_gaps:
        lines += [f"{gap.status}  {gap.fact}", *map(_place, gap.source_citations), ""]
    return [*lines, findings.summary_takeaway]


def _place(citation: "Citation") -> str:
    offset = None if citation.offset is None else f"offset {citation.offset}"
    where = ", ".join(filter(None, (citation.url, citation.section, offset)))
    return f"  source    [{citation.source}] {': '.join(filter(None, (where, citation.passage)))}".rstrip()
