"""JSON and YAML as one line for each value, under its path, so that key order and layout are no change."""

import json
from collections.abc import Iterator
from typing import Any

from crawler.nesting import deeper_than
from crawler.text.blocks import normalise
from crawler.text.model import Block, Text, Unreadable

_DEEPEST = 100
_MOST_VALUES = 200_000
_MOST_CHARACTERS = 10_000_000
_SECTION_DEPTH = 2  # as in "paths./pay" of an OpenAPI file
_TOO_DEEP = f"it nests more than {_DEEPEST} deep"
_TOO_MANY = f"it holds more than {_MOST_VALUES:,} values, or {_MOST_CHARACTERS:,} characters of them"


class _Bare(str):
    """A number or date as it was written, so that no digit is rounded away."""


def read_json(source: str) -> Text:
    if deeper_than(source, _DEEPEST):
        raise Unreadable(_TOO_DEEP)
    if source.count(",") > 2 * _MOST_VALUES:
        raise Unreadable(_TOO_MANY)
    try:
        return _text(json.loads(source, parse_int=_Bare, parse_float=_Bare, parse_constant=_Bare))
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not valid JSON (line {error.lineno}: {error.msg})") from error


def read_yaml(source: str) -> Text:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        # The composer recurses in C, so the limits are checked before it runs.
        for count, event in enumerate(yaml.parse(source, loader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST or count > 2 * _MOST_VALUES:
                raise Unreadable(_TOO_DEEP if depth > _DEEPEST else _TOO_MANY)
        made: dict[int, Any] = {}
        nodes = list(yaml.compose_all(source, loader))
        documents = [_value(node, made) for node in nodes]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise Unreadable(f"it is not valid YAML{f' (line {mark.line + 1})' if mark else ''}") from error
    return _text(documents[0] if len(documents) == 1 else documents)


def _value(node: Any, made: dict[int, Any]) -> Any:
    """An alias shares its anchor's value. Only `_text` spells it out, under its limits."""
    if node.id == "scalar":
        kind = node.tag.rpartition(":")[2]
        if kind == "null" or (kind == "bool" and node.value.lower() in ("true", "false")):
            return None if kind == "null" else node.value.lower() == "true"
        return _Bare(node.value) if kind in ("int", "float") else node.value
    if id(node) not in made:
        if node.id == "sequence":
            made[id(node)] = items = []
            items += [_value(item, made) for item in node.value]
        else:
            fields = made.setdefault(id(node), {})
            fields |= {key.value if key.id == "scalar" else "?": _value(to, made) for key, to in node.value}
    return made[id(node)]


def _text(value: Any) -> Text:
    if not isinstance(value, dict | list):
        raise Unreadable("it holds neither keys nor a list")
    lines: list[str] = []
    blocks: list[Block] = []
    section, start = "", 0
    for count, (path, shown) in enumerate(_lines(value, ())):
        heading = ".".join(path[: min(_SECTION_DEPTH, len(path) - 1)])
        entries = [("code", f"{'.'.join(path)}: {shown}".replace(".[]", "[]"))]
        if heading != section:
            section = heading
            entries.insert(0, ("heading", heading.replace(".[]", "[]") or "(top)"))
        for kind, line in entries:
            words = normalise(line := line.encode(errors="replace").decode())
            end = start + len(words)
            if kind == "heading":
                blocks.append(Block("heading", start, end, 2))
            else:
                blocks.append(Block("code", start, end, code="" if line == words else line))
            lines.append(words)
            start = end + 1
        if count > _MOST_VALUES or start > _MOST_CHARACTERS:
            raise Unreadable(_TOO_MANY)
    info = value.get("info", value) if isinstance(value, dict) else None
    title = info.get("title") if isinstance(info, dict) else None
    title = normalise(title.encode(errors="replace").decode()) if isinstance(title, str) else ""
    return Text(" ".join(lines), title, tuple(blocks), ())


def _lines(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if len(path) > _DEEPEST:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, dict) and value:
        for key in sorted(value):
            plain = key and key.isprintable() and not any(mark in key for mark in '. "[')
            yield from _lines(value[key], (*path, key if plain else json.dumps(key, ensure_ascii=False)))
    elif isinstance(value, list) and value:
        # Unnumbered, or one new item would change every line after it.
        for item in value:
            if isinstance(item, dict | list) and item:
                yield (*path, "[]"), "-"
            yield from _lines(item, (*path, "[]"))
    else:
        yield path, value if isinstance(value, _Bare) else json.dumps(value, ensure_ascii=False)
