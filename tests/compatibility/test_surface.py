"""A program written against a release's modules still runs."""

import sys
from importlib import import_module
from types import ModuleType

import pytest

from tests.compatibility import error_codes, surface
from tests.rig.places import ROOT

PINNED = list(surface.pinned())


def test_every_released_name_and_signature_still_works():
    found = []
    for name, entries in PINNED:
        try:
            if name != "errors":
                found += [f"{name}: {each}" for each in surface.breaks(import_module(name), entries)]
        except ImportError as error:
            found.append(f"{name}: {error}")
    assert "route(question, type=)" in dict(PINNED)["api.briefs.routing"]
    assert not found, "\n".join(found)


def test_every_released_error_code_is_still_raised():
    released = {code for name, codes in PINNED if name == "errors" for code in codes}
    assert {"invalid_q", "store_locked", "crawl_running", "invalid_amount", "delivery_unknown"} <= released
    assert sorted(released - error_codes.raised(ROOT)) == []


@pytest.mark.parametrize(
    ("entry", "today", "works"),
    [
        ("f(a, b=)", "def f(a, b=1, c=2, *, d=3): ...", True),
        ("f(a, *, b)", "def f(a=1, b=2): ...", True),
        ("f(a)", "", False),
        ("f(a)", "f = 1", False),
        ("f(a)", "def f(b): ...", False),
        ("f(a)", "def f(*, a): ...", False),
        ("f(a)", "def f(a, b): ...", False),
        ("f(a)", "async def f(a): ...", False),
        ("f(a=)", "def f(a): ...", False),
        ("f(a, b=)", "def f(a, c=1, b=2): ...", False),
        ("f(*, a=)", "def f(): ...", False),
        ("f(**rest)", "def f(*rest): ...", False),
        ("C.x", "class C:\n def __init__(self): self.x = 1", True),
        ("C.x", "class B: x: int\nclass C(B): ...", True),
        ("C.x", "class C: y: int", False),
        ("C.x(self)", "class C: x = property()", False),
    ],
)
def test_what_counts_as_a_break(entry, today, works, monkeypatch):
    module = ModuleType("today")
    monkeypatch.setitem(sys.modules, "today", module)
    exec(today, vars(module))
    assert (list(surface.breaks(module, [entry])) == []) is works
