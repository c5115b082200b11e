"""What a benchmark reports. Each benchmark module has `measure() -> list[Row]`."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str
    target: str
    met: bool | None  # None where there is no target
