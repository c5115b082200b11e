"""CSV as spreadsheets save it. The layout is forgiven; a full sheet's values go on untouched."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from api.tools.citations._short import SHORT_HEADINGS, completed
from api.tools.citations.packet import FIELDS, MAX_INPUT_BYTES, VERSION, row_fault, too_large
from store.errors import SecondsourceError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 100
_FIELD_NAMES = {field.lower(): field for field in FIELDS} | SHORT_HEADINGS
_SHORT = frozenset(SHORT_HEADINGS.values())
_EXPECTED = f"url, quote and date, or else {', '.join(FIELDS)}"


def read_sheet(text: str) -> tuple[dict[str, Any], list[int]]:
    """The packet, and the line on which each of its rows starts. Line ends must be LF."""
    if not text.strip():
        raise SecondsourceError("invalid_input", "The file is empty.")
    lines = text.split("\n")
    if (longest := max(map(len, lines))) > MAX_INPUT_BYTES:
        raise too_large(longest)
    start, delimiter = _find_header(lines)
    records = _records(lines, start, delimiter)
    header_line, headings = next(records)
    columns = _columns(header_line, headings)
    headed = {index for index, heading in enumerate(headings) if heading.strip()}
    rows: list[dict[str, str]] = []
    row_lines = []
    for line, cells in records:
        if not any(cell.strip() for cell in cells):
            continue
        for index, cell in enumerate(cells):
            if index not in headed and cell.strip():
                problem = f"has a value and no heading; put quotes around any cell that holds {delimiter!r}"
                raise row_fault("invalid_row_shape", len(rows) + 1, line, f"column {index + 1}", problem)
        rows.append({field: cells[index] for index, field in columns.items() if index < len(cells)})
        row_lines.append(line)
    if set(columns.values()) == _SHORT:
        rows = completed(rows, row_lines)
    return {"schemaVersion": VERSION, "rows": rows}, row_lines


def _field(heading: str) -> str | None:
    return _FIELD_NAMES.get(re.sub(r'[\s_"-]', "", heading).lower())


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The first line that names most of the fields. What stands above it is a title."""
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for delimiter in _DELIMITERS:
            named = {_field(heading) for heading in line.split(delimiter)} - {None}
            if len(named) > len(FIELDS) // 2 or len(named & _SHORT) > 1:
                _refuse_rows_above(lines[:index], delimiter, len(named))
                return index, delimiter
    message = f"This is neither JSON nor a sheet with a header row that names {_EXPECTED}."
    raise SecondsourceError("invalid_input", message)


def _refuse_rows_above(lines: list[str], delimiter: str, width: int) -> None:
    # Sorting a sheet can sink its header, and evidence must not be dropped as if it were a title.
    for number, line in enumerate(lines, 1):
        if "://" in line and sum(bool(cell.strip()) for cell in line.split(delimiter)) >= width:
            message = f"Line {number} looks like evidence, but is above the header row; move the header up."
            raise SecondsourceError("invalid_input", message, line=number)


def _records(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # A space after each delimiter is layout only if the header has it too.
    spaced = 2 * lines[start].count(f"{delimiter} ") > lines[start].count(delimiter)
    text = (f"{line}\n" for line in lines[start:])
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        message = f"Line {line} is not valid CSV ({error}); check its quotation marks."
        raise SecondsourceError("invalid_input", message, line=line) from error


def _columns(line: int, headings: list[str]) -> dict[int, str]:
    def fault(field: str, problem: str) -> SecondsourceError:
        message = f"The header row (line {line}) {problem}; the columns are {_EXPECTED}."
        return SecondsourceError("invalid_row_shape", message, line=line, field=field)

    columns: dict[int, str] = {}
    # A short sheet is the user's own, and may keep notes beside its three columns.
    short = set(map(_field, headings)) - {None} == _SHORT
    for index, heading in enumerate(headings):
        if not heading.strip() or (short and not _field(heading)):
            continue
        if (field := _field(heading)) is None:
            raise fault(heading[:80], f"has the unknown column {heading[:80]!r}")
        if field in columns.values():
            raise fault(field, f"has {field} twice")
        columns[index] = field
    for field in sorted(_SHORT) if set(columns.values()) <= _SHORT else FIELDS:
        if field not in columns.values():
            raise fault(field, f"lacks {field}")
    return columns
