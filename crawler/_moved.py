"""Keep every released import working. It lies here because both `api` and `crawler` load it first."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

# Released name: today's name. A package takes its modules along, unless they have a line of their own.
MOVED = {
    "api.access": "api.http.access",
    "api.app": "api.http.app",
    "api.background": "api.service.background",
    "api.briefs.terminal": "api.terminal.briefs",
    "api.briefs.terms": "api.http.terms",
    "api.changes": "api.service.changes",
    "api.citations": "api.tools.citations",
    "api.citations.sale": "api.service.citation_sale",
    "api.console": "api.http.console",
    "api.doctor": "api.service.doctor",
    "api.factcheck": "api.tools.factcheck",
    "api.factcheck.amounts": "crawler.reading._amounts",
    "api.factcheck.findings": "api.briefs.findings",
    "api.factcheck.vocabulary": "api._released.vocabulary",
    "api.factcheck.voice": "api._released.voice",
    "api.limits": "api.http.limits",
    "api.logs": "api.http.logs",
    "api.payment.briefs": "api.service.brief_sale",
    "api.payment.http": "api.http.paying",
    "api.payment.terms": "api.http.payment_terms",
    "api.preflight": "api.tools.preflight",
    "api.protocol": "api.http.protocol",
    "api.readings": "api.service.readings",
    "api.reporting": "api.service.reporting",
    "api.responses": "api.http.responses",
    "api.routes": "api.http.routes",
    "api.server": "api.http.server",
    "api.settings": "api.config.settings",
    "api.verify": "api.briefs.verify",
    "crawler.facts.conflicts": "crawler.reading.conflicts",
    "crawler.facts.grouping": "api._released.fact_library",
    "crawler.facts.library": "api._released.fact_library",
    "crawler.facts.grammar": "crawler.reading.grammar",
    "crawler.facts.lexicon": "crawler.reading.lexicon",
    "crawler.facts.same": "crawler.reading.same",
    "crawler.facts.scope": "crawler.reading.scope",
    "crawler.facts.statement": "crawler.reading.statement",
    "crawler.facts.tokens": "crawler.reading.tokens",
    "crawler.pages.addresses": "crawler.web.addresses",
    "crawler.terms.addresses": "crawler.web.addresses",
    # `from api.factcheck import findings` asks for the module under its package's new name.
    "api.tools.citations.sale": "api.service.citation_sale",
    "api.tools.factcheck.amounts": "crawler.reading._amounts",
    "api.tools.factcheck.findings": "api.briefs.findings",
    "api.tools.factcheck.vocabulary": "api._released.vocabulary",
    "api.tools.factcheck.voice": "api._released.voice",
}


def successor(name: str) -> str | None:
    package, inside = name, ""
    while package and package not in MOVED:
        package, _, last = package.rpartition(".")
        inside = f".{last}{inside}"
    return MOVED[package] + inside if package else None


def retired(home: str) -> Callable[[str], object]:
    """A module's `__getattr__`, for its released names that now live in `api._released.<home>`."""

    def find(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(import_module(f"api._released.{home}"), name)

    return find


class Forwarder(Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        now = successor(name)
        return ModuleSpec(name, self) if now and find_spec(now) else None

    def exec_module(self, module: ModuleType) -> None:
        # The module itself, not a copy, so that classes and patches are shared under both names.
        sys.modules[module.__name__] = import_module(str(successor(module.__name__)))
