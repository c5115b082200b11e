"""Where packets come from: a request, a file, a brief or a fact-check."""

import time
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, ValidationError

from api.briefs.findings import Citation, Findings
from api.briefs.model import Brief, QuoteEvidence
from api.files import decode, parse_json, read_text
from api.tools.citations._short import in_utc, tidy
from api.tools.citations.model import Report
from api.tools.citations.packet import MAX_INPUT_BYTES, VERSION, too_large
from api.tools.citations.sheet import read_sheet
from api.tools.citations.table import cite, reading, with_receipt
from store.clock import iso
from store.errors import SecondsourceError

# Room for indentation and escapes, which the packet's own limit does not count.
_MAX_BODY_BYTES = 8 * MAX_INPUT_BYTES
_Saved = TypeVar("_Saved", bound=BaseModel)


def read_body(body: bytes) -> Any:
    with reading():
        if len(body) > _MAX_BODY_BYTES:
            raise too_large(len(body))
        return parse_json(decode(body, "The request body"), "The request body")


def cite_file(path: Path) -> Report:
    """A packet, a brief or findings as JSON, or CSV; told apart by the ending, else the first character."""
    with reading():
        text = read_text(path)
        suffix = path.suffix.lower()
        if suffix == ".json" or (suffix not in (".csv", ".tsv") and text.lstrip().startswith(("{", "["))):
            packet, lines = parse_json(text, str(path)), list[int]()
        else:
            packet, lines = read_sheet(text)
    if isinstance(packet, dict) and "rows" not in packet:
        if "verified_claims" in packet:
            saved_at = time.time() if str(path) == "-" else path.stat().st_mtime
            return _cite_findings(_saved(Findings, packet, path), iso(saved_at))
        # The reply that refuses a failed brief holds it.
        if isinstance(brief := packet.get("brief", packet), dict) and "claims" in brief:
            return cite_brief(_saved(Brief, brief, path))
    return cite(packet, lines)


def _saved(model: type[_Saved], value: Any, path: Path) -> _Saved:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(part)[:40] for part in problem["loc"])
        message = f"{path} is not {model.__name__.lower()} output as it was saved. {place}: {problem['msg']}."
        raise with_receipt(SecondsourceError("invalid_input_shape", message), None) from None


def _cite_findings(findings: Findings, saved_at: str) -> Report:
    first_use: dict[Citation, str] = {}
    for claim_number, claim in enumerate(findings.verified_claims, 1):
        for quote_number, citation in enumerate(claim.source_citations, 1):
            first_use.setdefault(citation, f"claim-{claim_number}-quote-{quote_number}")
    rows = [
        {
            "evidenceId": name,
            "brandName": _publisher(citation),
            "eventType": "verified_claim",
            "observedAt": in_utc(citation.retrieved_at or saved_at),
            "sourceName": citation.source,
            "sourceUrl": citation.url or f"urn:source:{quote(citation.source)}",
            "excerpt": tidy(citation.passage),
        }
        for citation, name in first_use.items()
        if citation.passage
    ]
    if not rows:
        message = "This check verified no claim by a passage, so there is nothing to cite."
        raise with_receipt(SecondsourceError("invalid_row_count", message), None)
    return cite({"schemaVersion": VERSION, "rows": rows}, configured_urls=True)


def _publisher(citation: Citation) -> str:
    """The host, the file's name, or else the source's id."""
    try:
        parts = urlsplit(citation.url or "")
    except ValueError:  # the row's own rule will name it
        return citation.source
    return (parts.hostname or parts.path.rpartition("/")[2] or citation.source)[:128]


def cite_brief(brief: Brief) -> Report:
    # The brief's id stays out of the table, because whoever holds it can read the brief.
    rows = [
        {
            "evidenceId": f"claim-{claim_number}-quote-{quote_number}",
            "brandName": "x402",
            "eventType": f"{claim.status}_claim",
            "observedAt": in_utc(evidence.retrieved_at),
            "sourceName": evidence.publisher,
            "sourceUrl": evidence.url,
            "excerpt": evidence.quote,
        }
        for claim_number, claim in enumerate(brief.claims, 1)
        for quote_number, evidence in enumerate(claim.evidence, 1)
        if isinstance(evidence, QuoteEvidence)
    ]
    if not rows:
        message = "This brief quotes no page, so there is nothing to cite. On-chain readings have no URL."
        raise with_receipt(SecondsourceError("invalid_row_count", message), None)
    return cite({"schemaVersion": VERSION, "rows": rows}, configured_urls=True)
