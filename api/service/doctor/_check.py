"""One line of doctor's result."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "failed"]
    finding: str
    remedy: str | None = None
