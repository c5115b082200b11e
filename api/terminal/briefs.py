"""A brief for a terminal: the answer, then each claim with its quotes or nodes."""

import textwrap

from rich.console import Console
from rich.text import Text

from api.briefs.model import Brief, Claim, Evidence
from api.terminal import printable

_COLOURS = {"confirmed": "green", "consistent": "yellow", "unconfirmed": "red"}


def show_brief(console: Console, brief: Brief) -> None:
    passed = brief.status == "pass"
    say(console, brief.answer, "bold" if passed else "bold red")
    for reason in brief.fail_reasons:
        say(console, reason, indent=2, marker="-")
    if not passed and brief.claims and brief.type == "x402_spec":
        console.print()
        say(console, "The nearest passages. An unconfirmed one is a lead, not an answer.", "bold")
    for number, claim in enumerate(brief.claims, 1):
        console.print()
        _show_claim(console, number, claim)
    if brief.suggestions:
        console.print()
        say(console, "Questions near it that could be answered:", "bold")
        for question in brief.suggestions:
            say(console, question, indent=2, marker="-")
    console.print()
    if brief.notice:
        say(console, brief.notice, "yellow")
    if brief.models:
        names = ", ".join(name.rpartition("/")[2] for name in brief.models)
        say(console, f"Passages were ranked and compared by {names}. No model wrote any of this.", "dim")
    tally = (
        f"{brief.counts.confirmed} of {brief.counts.claims} claims confirmed" if brief.claims else "no claims"
    )
    charge = "charged" if brief.charged else "not charged"
    verdict = "PASS" if passed else "FAIL"
    say(console, f"{verdict}: {tally}, {charge}. Brief {brief.id}", "green" if passed else "red")
    if brief.url:
        say(console, brief.url, "dim")


def say(console: Console, text: str, style: str = "", *, indent: int = 0, marker: str = "") -> None:
    """Wrap between words under a hanging indent, so that an address is never cut."""
    lines = textwrap.wrap(
        printable(text),
        max(console.width, 40),
        initial_indent=marker.ljust(indent),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    console.print(Text("\n".join(lines), style), soft_wrap=True)


def _show_claim(console: Console, number: int, claim: Claim) -> None:
    say(console, claim.text, indent=3, marker=f"{number}.")
    standing = f"{claim.status} ({claim.tier})" if claim.tier else claim.status
    quotes = [item.quote for item in claim.evidence if item.kind == "quote"]
    if quotes and not claim.text.startswith(quotes[0]):
        standing += "; cut from the first quote"
    if claim.scope:
        standing += "; scope: " + ", ".join(f"{name} {value}" for name, value in claim.scope.items())
    say(console, standing, _COLOURS[claim.status], indent=3)
    if claim.note:
        say(console, claim.note, _COLOURS[claim.status], indent=3)
    for evidence in claim.evidence:
        what, *where = _lines(evidence, is_repeat=quotes == [claim.text])
        say(console, what, indent=5, marker="   -")
        for line in where:
            say(console, line, "dim", indent=5)


def _lines(evidence: Evidence, *, is_repeat: bool) -> list[str]:
    if evidence.kind == "onchain":
        return [
            f"{evidence.node}: {evidence.method} = {evidence.value} {evidence.unit}",
            f"{evidence.chain} block {evidence.block} ({evidence.block_hash[:12]}), "
            f"read {evidence.retrieved_at}",
        ]
    return [
        evidence.publisher if is_repeat else f'{evidence.publisher}: "{evidence.quote}"',
        evidence.official_url or evidence.url,
        f"fetched {evidence.retrieved_at}, body {evidence.body_sha256[:12]}, offset {evidence.offset}",
    ]
