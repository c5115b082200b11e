"""The two ends of a GET: an answer, or the reason why there is none."""

from enum import IntEnum
from http import HTTPStatus
from typing import NamedTuple


class Gone(IntEnum):
    """How plainly a failure says that the page is gone. The value is the crawls in a row that remove it."""

    NO = 0
    PLAINLY = 2
    MAYBE = 3


class FetchFailed(Exception):
    """`str()` says why, in words that can follow the page's address and a colon."""

    def __init__(self, reason: str, gone: Gone = Gone.NO) -> None:
        super().__init__(reason)
        self.gone = gone


class Resting(FetchFailed):
    """Its host is being left alone, so no request was made."""


class Moved(FetchFailed):
    """It redirects for good, to an address that its source does not allow."""

    def __init__(self, target: str) -> None:
        remedy = "to follow it, put that address in the source's start and allow"
        super().__init__(f"it has moved to {target}, which its source does not allow; {remedy}", Gone.MAYBE)
        self.target = target


class Fetched(NamedTuple):
    url: str  # after redirects
    status: int
    started_at: float
    body: bytes = b""
    content_type: str = ""
    etag: str | None = None
    last_modified: str | None = None
    moved: bool = False  # it was reached by permanent redirects only
    wait: float = 0  # the seconds that the origin asked us to stay away

    def failure(self) -> FetchFailed | None:
        """Why this is not a whole page, if it is not."""
        if self.status == 200:
            return None
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == self.status), "")
        wait = f", and asked for a wait of {self.wait:.0f} s" if self.wait else ""
        gone = Gone.PLAINLY if self.status in (404, 410) else Gone.NO
        return FetchFailed(f"it answered HTTP {self.status}{phrase}{wait}", gone)
