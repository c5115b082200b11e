"""What is sent for a source: one place for its headers and its token, whoever asks."""

import os
from collections.abc import Callable, Mapping

from crawler.pages.download import Ask
from crawler.pages.settings import Source
from crawler.web.addresses import origin

_GITHUB = ("https://api.github.com/", "https://raw.githubusercontent.com/")


def page(
    source: Source, url: str, allows: Callable[[str], bool], headers: Mapping[str, str] | None = None
) -> Ask:
    """A page of `source`, or a file of its repository at any revision."""
    credentials = _credentials(source)
    spare = _contents(source, url) if credentials else None
    return Ask(url, allows, {**credentials, **source.sent_headers(), **(headers or {})}, spare=spare)


def api(source: Source, path: str, accept: str, max_bytes: int | None = None) -> Ask:
    url = f"{source.api_url.rstrip('/')}/repos/{source.repository}/{path}"
    headers = {"Accept": accept, **_credentials(source)}
    return Ask(url, lambda target: origin(target) == origin(source.api_url), headers, max_bytes)


def commit(source: Source) -> Ask:
    return api(source, f"commits/{source.ref}", "application/vnd.github.sha")


def token(source: Source) -> str:
    """The source's own. Without one, GitHub itself, and no other host, gets GITHUB_TOKEN."""
    if source.token is not None:
        return source.token.get_secret_value().strip()
    on_github = source.repository and (source.api_url, source.raw_url) == _GITHUB
    return os.environ.get("GITHUB_TOKEN", "").strip() if on_github else ""


def _credentials(source: Source) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret}"} if (secret := token(source)) else {}


def _contents(source: Source, url: str) -> Ask | None:
    """The same file through the API, where a token has an allowance of its own."""
    root = f"{source.raw_url.rstrip('/')}/{source.repository}/"
    if not url.startswith(root):
        return None
    rest = url.removeprefix(root)
    revision = source.ref if rest.startswith(f"{source.ref}/") else rest.partition("/")[0]
    path = rest.removeprefix(f"{revision}/")
    return api(source, f"contents/{path}?ref={revision}", "application/vnd.github.raw+json")
