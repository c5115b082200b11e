"""check and verify."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.shell import JsonFlag, print_json, printable, settings_of, terminal

if TYPE_CHECKING:
    from api.briefs.findings import Citation, Findings, Issue
    from api.tools.factcheck._judge import Judge
    from api.tools.factcheck.claims import Sentence
    from crawler.reading.settings import ModelSettings

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A draft (Markdown, text, HTML, PDF) or JSON; - is stdin.")
    ],
    as_json: JsonFlag = False,
    source: Annotated[
        list[str] | None,
        typer.Option("--source", metavar="FILE|URL", help="A draft's source. The first is [1], and so on."),
    ] = None,
    fetch_links: Annotated[
        bool, typer.Option("--fetch-links", help="Take every page that the draft links to as a source.")
    ] = False,
) -> None:
    """Check a text against the sources that it cites."""
    from api.files import decode, parse_json, read_bytes
    from api.tools.factcheck._drafts.draft import check_draft, is_request
    from api.tools.factcheck.loading import check_input
    from store.database import Store

    raw, settings = read_bytes(file), settings_of(context)
    sentences: list[Sentence] = []
    with ExitStack() as opened:
        judge = opened.enter_context(_judge(settings.models))
        if not is_request(raw, file, with_sources=bool(source or fetch_links)):
            findings, sentences = check_draft(
                raw, file, source or [], settings.crawl, judge, fetch_links=fetch_links
            )
        else:
            # Only a source that names a URL needs the store, and opening it would create one.
            store = cache(lambda: opened.enter_context(Store(settings.store.path)))
            findings = check_input(
                parse_json(decode(raw, str(file)), str(file)), store, file.parent, judge=judge
            )
    _report(findings, as_json, _in_place(findings, sentences, file) if sentences else None)


@contextmanager
def _judge(models: "ModelSettings") -> Iterator["Judge"]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from api.tools.factcheck._judge import Judge
    from crawler.reading.models import load

    console = terminal(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading the sources", total=None)
        yield Judge(
            load(models),
            min(4, os.cpu_count() or 1),
            lambda done, total: bar.update(
                task, description="Checking sentences", completed=done, total=total
            ),
        )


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


def _report(findings: "Findings", as_json: bool, lines: Iterable[str] | None = None) -> None:
    if as_json:
        print_json(findings.model_dump())
    else:
        for line in (*(lines or _by_kind(findings)), *_ending(findings)):
            print(printable(line).replace("\n", " "))
    raise typer.Exit(0 if findings.passed else 1)


def _by_kind(findings: "Findings") -> Iterator[str]:
    for claim in findings.verified_claims:
        yield from (f"VERIFIED  {claim.claim_text}", *map(_place, claim.source_citations), "")
    for issue in findings.issues:
        yield from (f"{issue.issue_type} ({issue.reason})  {issue.claim_text}", *_evidence(issue), "")


def _in_place(findings: "Findings", sentences: list["Sentence"], file: Path) -> Iterator[str]:
    """The draft in its own order, with places that editors and terminals can follow."""
    for place in dict.fromkeys((sentence.line, sentence.text) for sentence in sentences):
        yield f"{file}:{place[0]}: {place[1]}"
        for claim in findings.verified_claims:
            if (claim.line, claim.claim_text) == place:
                yield from ("  VERIFIED", *map(_place, claim.source_citations))
        for issue in findings.issues:
            if (issue.line, issue.claim_text) == place:
                yield from (f"  {issue.issue_type} ({issue.reason})", *_evidence(issue))
        yield ""


def _evidence(issue: "Issue") -> Iterator[str]:
    if issue.found_in_output != issue.claim_text:
        yield f"  found     {issue.found_in_output}"
    if issue.expected_from_source not in [citation.passage for citation in issue.source_citations]:
        yield f"  expected  {issue.expected_from_source}"
    yield from map(_place, issue.source_citations)


def _ending(findings: "Findings") -> Iterator[str]:
    for gap in findings.coverage_gaps:
        yield from (f"{gap.status}  {gap.fact}", *map(_place, gap.source_citations), "")
    yield from filter(None, (findings.notice, findings.summary_takeaway))


def _place(citation: "Citation") -> str:
    offset = None if citation.offset is None else f"offset {citation.offset}"
    where = ", ".join(filter(None, (citation.url, citation.section, offset)))
    return f"  source    [{citation.source}] {': '.join(filter(None, (where, citation.passage)))}".rstrip()
