"""How every HTML page is rendered, so that text from users and pages stays text."""

from typing import TYPE_CHECKING

from api.payment.settings import dollars
from api.terminal import printable
from schedules.wording import counted

if TYPE_CHECKING:
    from jinja2 import Environment


def environment(package: str) -> "Environment":
    import jinja2  # a service that only programs call never needs it

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A direction override would reorder the words around it, an address included.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters.update(counted=counted, dollars=dollars)
    return templates
