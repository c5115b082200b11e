"""Check a draft."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from api.briefs.findings import Findings
from api.tools.factcheck._drafts.formats import LINK, Row, paragraphs
from api.tools.factcheck._drafts.references import MARK, labels, linked, resolve, take_notes
from api.tools.factcheck._drafts.sources import Source, documents, is_address, named
from api.tools.factcheck._judge import Judge
from api.tools.factcheck.check import check_sentences
from api.tools.factcheck.claims import Sentence, is_title, sentences_of
from crawler.pages.settings import CrawlSettings
from crawler.text.model import Unreadable
from store.errors import SecondsourceError

ALLOWANCE = 10  # times the server's limits

_ONLY_A_POINTER = re.compile(
    r"\[?(?:[0-9]{1,3}|sources?(?: [0-9]+)?|link|ref|https?://\S+)\]?", re.IGNORECASE
)
_LINK_IN_BRACKETS = re.compile(rf"\((?:(?i:see|sources?):? )?((?:{LINK.pattern}(?:[,;]| and)? ?)+)\)")
_REFERENCE_LINK = re.compile(r"\[([^\[\]^.]*[^\W\d][^\[\].]*)\](?=\[[0-9]+\])")


def is_request(raw: bytes, path: Path, *, with_sources: bool) -> bool:
    """Whether the file is the JSON that the route takes."""
    suffix = path.suffix.lower()
    if suffix == ".json" and with_sources:
        raise SecondsourceError("invalid_input", f"{path} lists its own sources; --source is for a draft.")
    opens = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{", raw)  # after any byte order mark
    return not with_sources and (
        bool(opens) or suffix not in (".md", ".markdown", ".txt", ".html", ".htm", ".pdf")
    )


def check_draft(
    raw: bytes, path: Path, given: Sequence[str], settings: CrawlSettings, judge: Judge, *, fetch_links: bool
) -> tuple[Findings, list[Sentence]]:
    """The findings, and the draft's sentences in order."""
    try:
        prose, notes = take_notes(paragraphs(raw, path))
    except Unreadable as error:
        raise SecondsourceError("unreadable_file", f"Cannot read {path}: {error}.") from error
    written = " ".join(row.text for paragraph in prose for row in paragraph)
    cited = list(dict.fromkeys(label for mark in MARK.findall(written) for label in labels(mark)))
    links = LINK.findall(" ".join([written, *(notes.get(label, "") for label in cited)]))
    targets = list(dict.fromkeys(target.partition("#")[0] for _, target in links))
    sources = named(given)
    if fetch_links:
        sources = named([*given, *(one for one in targets if is_address(one) and not linked(one, sources))])
    if not sources:
        problem = f"{path} is read as a draft. Give its sources with --source FILE or URL, or --fetch-links."
        raise SecondsourceError("invalid_input", problem)
    sentences = _sentences(prose, resolve(cited, notes, sources), sources)
    findings = check_sentences(sentences, asyncio.run(documents(sources, settings)), (), judge, ALLOWANCE)
    notices = [findings.notice] if findings.notice else []
    if unread := [target for target in targets if not linked(target, sources)]:
        shown = ", ".join(unread[:3]) + f" and {len(unread) - 3} more" * (len(unread) > 3)
        notices.append(f"Links that were not opened: {shown}. Use --source or --fetch-links.")
    if notes:
        notices.append(f"Notes and references, which are not themselves checked: {len(notes)}.")
    return findings.model_copy(update={"notice": " ".join(notices) or None}), sentences


def _sentences(prose: list[list[Row]], meant: dict[str, Source], sources: Sequence[Source]) -> list[Sentence]:
    def citation(target: str) -> str:
        return f" [{source.name}]" if (source := linked(target, sources)) else ""

    def cited_link(link: re.Match[str]) -> str:
        if _ONLY_A_POINTER.fullmatch(link[1]):
            number = link[1].strip("[]")
            return citation(link[2]) or f" [{number}]" * number.isdigit()
        return link[1] + citation(link[2])

    def cited_aside(aside: re.Match[str]) -> str:
        links = LINK.findall(aside[1])
        # "(see the report)" only points, but "(up 40%)" is a claim.
        titles = [words for words, _ in links if not _ONLY_A_POINTER.fullmatch(words)]
        states = any(not is_title(words, heading=False) for words in titles)
        return aside[0] if states else "".join(citation(target) for _, target in links)

    def by_name(mark: re.Match[str]) -> str:
        return "".join(f" [{meant[one].name if one in meant else one}]" for one in labels(mark[1]))

    rows = [row for paragraph in prose for row in (*paragraph, Row(0, ""))]
    texts = [LINK.sub(cited_link, _LINK_IN_BRACKETS.sub(cited_aside, row.text)) for row in rows]
    text = "\n".join(re.sub(r" +(?=[.,;](?: |$))", "", _REFERENCE_LINK.sub(r"\1 ", one)) for one in texts)
    return [
        sentence._replace(plain=MARK.sub(by_name, sentence.plain), line=rows[sentence.line - 1].line)
        for sentence in sentences_of(text)
    ]
