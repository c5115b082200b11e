"""Valid rows to a report. A pure function: it opens no URL and reads no clock."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any
from urllib.parse import urlsplit

import rfc8785
from pydantic import BaseModel

from api.tools.citations import packet
from api.tools.citations.model import Citation, HostCount, Report, SourceCount, SourceEvidence, Unavailable
from schedules.wording import counted
from store.errors import SecondsourceError

MAX_REPORT_BYTES = 64 * 1024
MAX_MARKDOWN_BYTES = 48 * 1024

_ORDER = attrgetter("observed_at", "brand_name", "event_type", "source_name", "source_url", "evidence_id")
_HEADINGS = ("Evidence ID", "Brand", "Event", "Observed (UTC)", "Source", "URL", "Excerpt")
# Backslashes and pipes could add a column. The rest could start a tag, link, entity or emphasis;
# an underscore inside a word cannot, and stays as it is.
_MARKUP = re.compile(r"[\\|<\[`*~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")

# Every sentence below is under resultDigest, so rewording one changes the digest of every report.
_WARNINGS = [
    "No source was fetched or verified to make this table.",
    "Excerpts are copied as given and were not interpreted.",
]
_CONFIGURED_URL_WARNING = "A source that the operator configured is not HTTPS on port 443."
_LOCAL_WARNING = "A source is a local file or a given text, which readers cannot open."
_DATA_GAPS = [
    "source: a cited page may not exist, or may not hold its excerpt.",
    "identity: brand and source names are labels, and were matched to no organisation.",
    "rights: permission to quote or share the excerpts is unknown.",
    "truth: an excerpt may be wrong, and several hosts may repeat one origin.",
    "freshness: a page may have changed since its observedAt.",
    "interpretation: the context and meaning of the excerpts were not assessed.",
]


def build_report(rows: Iterable[Citation]) -> Report:
    citations = sorted(rows, key=_ORDER)
    by_url = Counter(citation.source_url for citation in citations)
    by_host = Counter(_hostname(citation.source_url) for citation in citations)
    hosts = [HostCount(hostname=host, count=by_host[host]) for host in sorted(by_host)]
    sources = [
        SourceCount(source_url=url, hostname=_hostname(url), count=by_url[url]) for url in sorted(by_url)
    ]
    markdown = _markdown(citations)
    _fit("Markdown table", len(markdown.encode()), MAX_MARKDOWN_BYTES)

    input_digest = _digest({"schemaVersion": packet.VERSION, "rows": _plain(citations)})
    evidence = SourceEvidence(
        citation_count=len(citations),
        source_count=len(sources),
        host_count=len(hosts),
        citations_digest=_digest(_plain(citations)),
        source_counts_digest=_digest(_plain(sources)),
        host_counts_digest=_digest(_plain(hosts)),
    )
    odd = {
        _CONFIGURED_URL_WARNING if _hostname(url) else _LOCAL_WARNING
        for url in by_url
        if not re.fullmatch(packet.URL, url)
    }
    body = Report(
        entity_id=f"citation-table:{input_digest}",
        observed_at=citations[-1].observed_at,
        summary=(
            f"{counted(len(citations), 'citation')} of {counted(len(sources), 'URL')} "
            f"on {counted(len(hosts), 'host')}. Making this table verified none of them."
        ),
        total_rows=len(citations),
        citations=citations,
        citation_markdown=markdown,
        host_counts=hosts,
        source_counts=sources,
        warnings=[*_WARNINGS, *sorted(odd)],
        freshness=Unavailable(reason="Neither the sources nor a clock were read."),
        change=Unavailable(reason="No earlier table or page was compared."),
        confidence_basis="Covers validating, ordering, escaping, counting and hashing, and not the facts.",
        source_evidence=evidence,
        data_gaps=_DATA_GAPS,
        negative_signals=["sources_not_fetched", "facts_not_verified", "identity_not_resolved"],
        recommended_action="Open each source, and have a qualified person review it before anyone acts.",
        input_digest=input_digest,
        citations_digest=evidence.citations_digest,
        host_counts_digest=evidence.host_counts_digest,
        source_counts_digest=evidence.source_counts_digest,
        markdown_digest=hashlib.sha256(markdown.encode()).hexdigest(),
        result_digest="",
    )
    report = body.model_copy(update={"result_digest": _digest(body.model_dump(exclude={"result_digest"}))})
    _fit("report", len(rfc8785.dumps(report.model_dump())), MAX_REPORT_BYTES)
    return report


def _markdown(citations: Sequence[Citation]) -> str:
    cells = [[_MARKUP.sub(r"\\\g<0>", cell) for cell in row.values()] for row in _plain(citations)]
    return "\n".join(f"| {' | '.join(line)} |" for line in (_HEADINGS, ["---"] * len(_HEADINGS), *cells))


def _fit(part: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"The {part} would be {size:,} bytes and the limit is {limit:,}; split the packet."
        raise SecondsourceError("output_too_large", message, status=422)


def _hostname(url: str) -> str:
    return urlsplit(url).hostname or ""


def _plain(records: Iterable[BaseModel]) -> list[dict[str, Any]]:
    return [record.model_dump() for record in records]


def _digest(value: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()
