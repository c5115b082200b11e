"""What one collection did."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass
class Outcome:
    listings: int = 0
    skipped: int = 0  # listings that are not a public HTTPS resource
    probes: int = 0
    added: int = 0
    changes: int = 0
    failures: list[dict[str, str]] = field(default_factory=list)  # {url, error}, for configured URLs only

    @property
    def ok(self) -> bool:
        return not self.failures

    def as_json(self) -> dict[str, Any]:
        summary = {} if self.ok else {"error": "{url}: {error}".format(**self.failures[0])}
        return {"ok": self.ok, **summary, **asdict(self)}
