"""What a release's modules define, and what today's code no longer offers of it.

To pin a release, check it out and run `python -m tests.compatibility.surface CHECKOUT` here.
"""

import dis
import enum
import inspect
import sys
import tomllib
from importlib import import_module
from inspect import Parameter
from pathlib import Path

from tests.compatibility import error_codes
from tests.rig.places import ROOT

SURFACES = ROOT / "tests" / "data" / "surfaces"
_STARS = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}


def pinned():
    """`(heading, entries)`. A heading is a module's name, or "errors"."""
    for file in sorted(SURFACES.glob("*.txt")):
        for section in file.read_text().strip().split("\n\n"):
            heading, *entries = section.splitlines()
            yield heading, entries


def breaks(module, entries):
    """An entry is `name`, `Class.member`, or either with its `(parameters)` and perhaps ` async`."""
    for entry in entries:
        path, called, rest = entry.partition("(")
        owner, _, name = path.rpartition(".")
        holder = getattr(module, owner, None) if owner else module
        if holder is None:
            continue  # its class's own entry says so
        if not hasattr(holder, name) and not (owner and name in _members(holder)):
            yield f"{path} is gone"
        elif called:
            now = _call(getattr(holder, name, None))
            if not now or not _accepts(now, f"({rest}"):
                yield f"{entry} is now {path}{now}"


def _call(thing):
    """`(a, b=, *, c)`, where `=` marks a default. Empty for what is not called."""
    if not (inspect.isclass(thing) or inspect.isroutine(thing)) or isinstance(thing, enum.EnumType):
        return ""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (ValueError, TypeError):  # a TypedDict, a plain exception or a cached property
        return ""
    words = []
    for each in parameters:
        if each.kind is Parameter.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        words.append(_STARS.get(each.kind, "") + each.name + "=" * (each.default is not Parameter.empty))
    return f"({', '.join(words)}){' async' * inspect.iscoroutinefunction(thing)}"


def _accepts(now, then):
    """Whether every call that fitted `then` fits `now`, and means the same."""
    (places, names, needed, stars), (old_places, old_names, old_needed, old_stars) = map(_parse, (now, then))
    return (
        now.endswith("async") == then.endswith("async")
        and places[: len(old_places)] == old_places
        and old_names <= names
        and needed <= old_needed
        and old_stars <= stars
    )


def _parse(call):
    words = list(filter(None, call[1 : call.index(")")].split(", ")))
    first_star = next((at for at, word in enumerate(words) if word.startswith("*")), len(words))
    plain = [word for word in words if not word.startswith("*")]
    return (
        [word.rstrip("=") for word in words[:first_star]],
        {word.rstrip("=") for word in plain},
        {word for word in plain if not word.endswith("=")},
        {word.count("*") for word in words if word.startswith("*") and word != "*"},
    )


def _members(cls):
    """Its methods and fields, with those that it inherits from us and those that `__init__` sets."""
    found = set()
    for base in getattr(cls, "__mro__", ()):
        if base.__module__.partition(".")[0] in (*error_codes.PACKAGES, cls.__module__):
            found |= {*vars(base), *inspect.get_annotations(base)}
            if inspect.isfunction(start := vars(base).get("__init__")):
                found |= {step.argval for step in dis.get_instructions(start) if step.opname == "STORE_ATTR"}
    return found


def _entries(source):
    """`source` is griffe's reading of a module, which tells what it defines from what it imports."""
    module = import_module(source.path)
    for name, member in source.members.items():
        exported = name in (source.exports or ())
        if name.startswith("_") or (not exported and (member.is_alias or member.is_module)):
            continue
        if not hasattr(module, name):  # defined for the type checker alone
            continue
        thing = getattr(module, name)
        defined = member.is_alias or not member.is_attribute
        yield name + _call(thing) * defined
        if not member.is_alias and member.is_class:
            for inner in sorted(member.all_members):
                special = inner.startswith("__") and inner not in ("__init__", "__post_init__", "__slots__")
                if (special or not inner.startswith("_")) and inner != "model_config":
                    yield f"{name}.{inner}{'' if special else _call(getattr(thing, inner, None))}"


def _modules(source):
    yield source
    for name, inner in sorted(source.members.items()):
        if not inner.is_alias and inner.is_module and (name == "__main__" or not name.startswith("_")):
            yield from _modules(inner)


def main(checkout):
    import griffe

    sys.path.insert(0, str(checkout))
    loader = griffe.GriffeLoader(search_paths=[checkout])
    packages = [loader.load(name, try_relative_path=False) for name in error_codes.PACKAGES]
    assert all(Path(import_module(each.name).__file__).is_relative_to(checkout) for each in packages)
    sections = [[module.path, *_entries(module)] for package in packages for module in _modules(package)]
    sections.append(["errors", *sorted(error_codes.raised(checkout))])
    release = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]
    SURFACES.mkdir(exist_ok=True)
    (SURFACES / f"{release}.txt").write_text("\n\n".join(map("\n".join, sections)) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
