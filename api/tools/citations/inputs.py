"""Where packets come from: a request, a file or a brief."""

from pathlib import Path
from typing import Any

from api.briefs.model import Brief, QuoteEvidence
from api.files import decode, parse_json, read_text
from api.tools.citations.model import Report
from api.tools.citations.packet import MAX_INPUT_BYTES, VERSION, too_large
from api.tools.citations.sheet import read_sheet
from api.tools.citations.table import cite, reading, with_receipt
from store.errors import SecondsourceError

# Room for indentation and escapes, which the packet's own limit does not count.
_MAX_BODY_BYTES = 8 * MAX_INPUT_BYTES


def read_body(body: bytes) -> Any:
    with reading():
        if len(body) > _MAX_BODY_BYTES:
            raise too_large(len(body))
        return parse_json(decode(body, "The request body"), "The request body")


def cite_file(path: Path) -> Report:
    """JSON or CSV, told apart by the file's ending, else by its first character."""
    with reading():
        text = read_text(path)
        suffix = path.suffix.lower()
        if suffix == ".json" or (suffix not in (".csv", ".tsv") and text.lstrip().startswith(("{", "["))):
            packet, lines = parse_json(text, str(path)), list[int]()
        else:
            packet, lines = read_sheet(text)
    return cite(packet, lines)


def cite_brief(brief: Brief) -> Report:
    # The brief's id stays out of the table, because whoever holds it can read the brief.
    rows = [
        {
            "evidenceId": f"claim-{claim_number}-quote-{quote_number}",
            "brandName": "x402",
            "eventType": f"{claim.status}_claim",
            "observedAt": f"{evidence.retrieved_at[:19]}Z",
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
