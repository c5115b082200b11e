"""A crawl's outcome and the freshness report."""

from typing import TYPE_CHECKING

from api.terminal import printable, terminal
from schedules.wording import counted

if TYPE_CHECKING:
    from crawler.pages.outcome import CrawlOutcome
    from schedules._report import Report

COLOURS = {"fresh": "green", "ok": "green", "degraded": "yellow", "warning": "yellow"}
_COUNTS = ("added", "edited", "moved", "removed", "unchanged", "suspect", "failed", "skipped")
_SHOWN = 5


def show_outcome(outcome: "CrawlOutcome") -> None:
    width = max((len(source.name) for source in outcome.sources), default=0)
    for source in outcome.sources:
        counts = ", ".join(f"{count} {name}" for name in _COUNTS if (count := getattr(source, name)))
        lines = [f"{problem['url']}: {problem['error']}" for problem in source.failures[:_SHOWN]]
        if (more := source.failed + source.suspect - len(lines)) > 0:
            lines.append(f"and {more} more")
        lines += [f"skipped {link['url']}: {link['error']}" for link in source.skipped_links[:_SHOWN]]
        if source.suspect:
            lines.append("If a suspect version is a real rewrite, run: secondsource accept URL")
        verdict = "ok    " if source.ok else "FAILED"
        print(printable(f"{verdict} {source.name:{width}}  {counted(source.pages, 'page')}: {counts}"))
        for line in lines + source.notes:
            print(f"       {printable(line)}")


def show_report(report: "Report") -> None:
    from schedules import outline, render

    console = terminal()
    console.print(render.title(report), style=f"bold {COLOURS.get(report['status'], 'red')}")
    for section in render.sections(report):
        text = outline.plain([section])
        if section.title:
            heading, _, text = text.partition("\n")
            console.print(heading, style="bold")
        # The terminal wraps long lines itself, which keeps an address in one piece.
        console.print(text, soft_wrap=True)
