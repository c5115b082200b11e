"""What every public page shares: when it is given, its headers and its templates."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from api.http._templates import environment
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from jinja2 import Environment

# A brief's address is the only key to it, so no cache, search engine or linked page may learn it.
PRIVATE = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_QUALITY = re.compile(r";\s*q=([01](?:\.[0-9]{0,3})?)")


def wants_page(request: Request) -> bool:
    """Whether the caller names HTML, and prefers it to the JSON or text that programs get."""
    weights: dict[str, float] = {}
    for kind in request.headers.get("accept", "").lower().split(","):
        quality = _QUALITY.search(kind)
        weights[kind.partition(";")[0].strip()] = float(quality[1]) if quality else 1
    return weights.get("text/html", 0) > max(weights.get("application/json", 0), weights.get("text/plain", 0))


def page(template: str, status: int = 200, **values: Any) -> Response:
    digest = base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    html = _templates().get_template(template).render(values, style=Markup(_style()))
    return HTMLResponse(html, status, {**PRIVATE, "Content-Security-Policy": policy, "Vary": "Accept"})


def error_page(error: SecondsourceError) -> Response:
    return page("error.html", error.status, error=error)


@cache
def _style() -> str:
    """It goes inside each page, so that a page saved to a file still looks right."""
    return (files("api.http._site") / "site.css").read_text("utf-8")


def _when(moment: str) -> Markup:
    return Markup('<time datetime="{}">{} {} UTC</time>').format(moment, moment[:10], moment[11:16])


@cache
def _templates() -> "Environment":
    templates = environment("api.http._site")
    templates.filters.update(when=_when)
    return templates
