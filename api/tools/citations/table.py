"""One run: a packet becomes a report with its receipt, or an error with its receipt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from api.tools.citations.model import CitationOutput, Delivery, InputCounts, Report, RunReceipt, Terminal
from api.tools.citations.packet import is_evidence_id, validate
from api.tools.citations.report import build_report
from store.errors import SecondsourceError

# The readers that all commands share have codes of their own, and the catalogue is closed.
_READ_CODES = {
    "unreadable_file": "invalid_input",
    "invalid_encoding": "invalid_input",
    "invalid_json": "invalid_input",
    "file_too_large": "input_too_large",
}


def cite(packet: Any, lines: Sequence[int] = (), *, configured_urls: bool = False) -> Report:
    try:
        return build_report(validate(packet, lines, configured_urls=configured_urls))
    except SecondsourceError as error:
        raise with_receipt(error, packet) from None


@contextmanager
def reading() -> Iterator[None]:
    """Give a failure to read the packet its catalogue code and a receipt."""
    try:
        yield
    except SecondsourceError as error:
        error.code = _READ_CODES.get(error.code, error.code)
        raise with_receipt(error, None) from None


def delivered(report: Report, *, paid: bool = False) -> dict[str, Any]:
    rows = report.total_rows
    run = RunReceipt(
        status="COMPLETE",
        input=InputCounts(requested_count=rows, unique_count=rows, duplicate_count=0, invalid_count=0),
        attempted_count=rows,
        unattempted_count=0,
        successful_count=rows,
        failed_count=0,
        delivered_row_count=1,
        paid_row_count=int(paid),
        free_row_count=int(not paid),
        withheld_row_count=0,
        partial=False,
        fatal_error=None,
        ambiguous_delivery_count=0,
        replay_safe=False,
    )
    return CitationOutput(
        status="success",
        report=report,
        delivery=Delivery(status="delivered", charged=paid),
        terminal=Terminal(status="succeeded", code=None),
        run=run,
    ).model_dump()


def with_receipt(
    error: SecondsourceError, packet: Any, *, built: bool = False, ambiguous: bool = False
) -> SecondsourceError:
    """`built`: a report was made and withheld. `ambiguous`: its payment has settled, or still may."""
    counts = _count_input(packet)
    rows = counts.requested_count
    run = RunReceipt(
        status="AMBIGUOUS" if ambiguous else "FAILED",
        input=counts,
        attempted_count=rows if built else 0,
        unattempted_count=0 if built else rows,
        successful_count=0,
        failed_count=rows,
        delivered_row_count=0,
        paid_row_count=0,
        free_row_count=0,
        withheld_row_count=int(built),
        partial=True,
        fatal_error=error.code,
        ambiguous_delivery_count=int(ambiguous),
        replay_safe=not ambiguous,
    )
    delivery = (
        Delivery(status="unknown", charged=error.details.get("charged"))
        if ambiguous
        else Delivery(status="not_delivered", charged=False)
    )
    terminal = Terminal(status="failed", code=error.code)
    output = CitationOutput(status="error", report=None, delivery=delivery, terminal=terminal, run=run)
    error.details.update(output.model_dump())
    return error


def _count_input(packet: Any) -> InputCounts:
    rows = packet.get("rows") if isinstance(packet, dict) else None
    rows = rows if isinstance(rows, list) else []
    ids = [
        row["evidenceId"] for row in rows if isinstance(row, dict) and is_evidence_id(row.get("evidenceId"))
    ]
    return InputCounts(
        requested_count=len(rows),
        unique_count=len(set(ids)),
        duplicate_count=len(ids) - len(set(ids)),
        invalid_count=len(rows) - len(ids),
    )
