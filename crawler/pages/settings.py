"""The [crawl] and [[sources]] sections."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Annotated, Self
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from crawler.text.model import Selection
from crawler.web.addresses import normal
from store.settings import Duration, Section

ACCEPT_AFTER = 4  # crawls in a row that must find a rewrite

# With these, an answer could be other than the whole page as it is now.
_OUR_HEADERS = re.compile(
    r"host|range|if-.*|cache-control|connection|content-length|(?:accept|transfer)-encoding", re.IGNORECASE
)


def _address(url: str) -> str:
    if (address := normal(url)) is None:
        raise ValueError('must be an http:// or https:// address with no password, like "https://host/docs/"')
    return address


def check_selector(selector: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError(f'{selector!r} is not a CSS selector, like "main .prose"') from None
    return selector


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _headers(table: object) -> object:
    """As pairs, so that a source stays hashable. No message shows a value."""
    if isinstance(table, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in table
    ):
        return table  # as a source is dumped
    if not isinstance(table, dict) or not all(isinstance(value, str) for value in table.values()):
        raise ValueError('must be a table of texts, like { Authorization = "Bearer ${DOCS_TOKEN}" }')
    for name, value in table.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or _OUR_HEADERS.fullmatch(name):
            raise ValueError(f"{name!r} is not a header that a source can set")
        if not re.fullmatch(r"[ -~]+", value.strip()):
            raise ValueError(f"{name} is empty, or holds a line break or a character outside ASCII")
    return [(name.title(), value.strip()) for name, value in table.items()]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Address = Annotated[str, AfterValidator(_address)]
_Selectors = Annotated[tuple[Annotated[str, AfterValidator(check_selector)], ...], BeforeValidator(_listed)]


class CrawlSettings(Section):
    every: str = "1h"
    stale_after: Duration = 86400
    delay: float = Field(default=0.25, ge=0, le=600)
    timeout: Duration = 20
    max_duration: Duration = 7200
    max_pages: int = Field(default=15_000, ge=1)
    max_depth: int = Field(default=50, ge=0)
    max_bytes: int = Field(default=5 * 2**20, ge=1024)
    max_redirects: int = Field(default=5, ge=0, le=20)
    per_host: int = Field(default=8, ge=1, le=64)
    user_agent: str = Field(default="secondsource/0.1 (x402 evidence crawler)", pattern=r"^[!-~][ -~]*$")


class Copy(Section):
    """Pages under `prefix` copy the page at the same path under `of`, whatever the file ending."""

    prefix: Address
    of: Address


class Source(Section):
    """A site, which has `start`, or a GitHub repository, which has `repository`."""

    name: str = Field(min_length=1)
    publisher: str = Field(min_length=1)
    official: bool = False
    start: tuple[Address, ...] = ()
    allow: tuple[Address, ...] = ()
    exclude: tuple[str, ...] = ()
    twin: str = Field(default="", pattern=r"^(\.\w+)?$")
    copies: tuple[Copy, ...] = ()
    repository: str | None = Field(default=None, pattern=r"^[\w-]+/[\w.-]+$")
    ref: str = Field(default="main", pattern=r"^\w+([./-]\w+)*$")
    paths: tuple[str, ...] = ()
    token: SecretStr | None = None
    api_url: Address = "https://api.github.com/"
    raw_url: Address = "https://raw.githubusercontent.com/"
    keep: _Selectors = ()
    drop: _Selectors = ()
    ignore: Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], BeforeValidator(_listed)] = ()
    headers: Annotated[tuple[tuple[str, SecretStr], ...], BeforeValidator(_headers)] = ()
    every: str | None = None
    accept_after: int = Field(default=ACCEPT_AFTER, ge=1)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.repository and (self.start or self.allow or self.twin):
            raise ValueError("a source with a repository takes paths, not start, allow or twin")
        if not self.repository and (self.paths or self.token):
            raise ValueError('paths and token need a repository, like "owner/name"')
        if not (self.repository or self.start or self.allow):
            raise ValueError("a source needs start addresses or a repository")
        if not self.repository and not all(map(normal, self.exclude)):
            raise ValueError('exclude takes address prefixes, like "https://host/private/"')
        if self.token and not re.fullmatch(r"[!-~]*", self.token.get_secret_value().strip()):
            raise ValueError("the token holds a space, a line break or a character outside ASCII")
        return self

    @property
    def selection(self) -> Selection | None:
        return Selection(self.keep, self.drop) if self.keep or self.drop else None

    @property
    def job(self) -> str:
        """The name under which its crawls are scheduled and recorded."""
        return f"crawl:{self.name}" if self.every else "crawl"

    def sent_headers(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.headers}

    def file_url(self, path: str, revision: str | None = None) -> str:
        """A repository's file, on the moving branch unless `revision` pins it."""
        root = f"{self.raw_url.rstrip('/')}/{self.repository}/{revision or self.ref}/"
        return normal(root + quote(path.lstrip("/"), errors="replace")) or ""

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        """Where its pages are. A site without `allow` keeps to the folders of its start addresses."""
        if self.repository:
            return tuple(filter(None, map(self.file_url, self.paths or ("",))))
        return self.allow or tuple(url.partition("?")[0].rpartition("/")[0] + "/" for url in self.start)

    @cached_property
    def _excluded(self) -> tuple[str, ...]:
        return tuple(filter(None, map(self.file_url if self.repository else normal, self.exclude)))

    def allows(self, url: str) -> bool:
        address = normal(url) or ""
        return address.startswith(self.prefixes) and not address.startswith(self._excluded)


def source_of(url: str, sources: Iterable[Source]) -> Source | None:
    """The source that allows `url`. Of several, the one with the longest matching prefix."""

    def closeness(source: Source) -> int:
        return max(len(prefix) for prefix in source.prefixes if (normal(url) or "").startswith(prefix))

    return max((source for source in sources if source.allows(url)), key=closeness, default=None)


def scope_of(source: Source, sources: Sequence[Source]) -> Callable[[str], bool]:
    """Where a page of `source` may redirect: never to another source, whose words it would take."""
    return lambda url: source_of(url, sources) is source
