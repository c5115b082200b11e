"""The error codes that the source can raise, found by following each constructor's first argument."""

import ast
from collections import defaultdict
from itertools import product
from typing import NamedTuple

PACKAGES = ("api", "schedules", "crawler", "store")


class _Place(NamedTuple):
    module: ast.Module
    function: ast.AST | None = None
    cls: ast.ClassDef | None = None


def raised(checkout):
    return set(statuses(checkout))


def statuses(checkout):
    """Each code's HTTP statuses. One that only renames another error keeps that one's, and has none here."""
    source = _Source(checkout)
    errors = {"SecondsourceError"}
    while more := {c.name for c in source.classes if errors & set(map(_name, c.bases))} - errors:
        errors |= more
    # A subclass with a constructor of its own names its code there.
    own = {place.cls.name for _, place in source.calls["__init__"] if place.cls} & errors
    own.discard("SecondsourceError")
    sites = [site for name in errors - own for site in source.calls[name]]
    sites += [site for site in source.calls["__init__"] if site[1].cls and site[1].cls.name in own]
    found = defaultdict(set)
    for value, place in source.recodings:
        found |= {code: set() for code in source.strings(value, place)}
    for call, place in sites:
        cls = place.cls.name if _name(call.func) == "__init__" else _name(call.func)
        given = [each.value for each in call.keywords if each.arg == "status"]
        numbers = {n.value for each in given for n in ast.walk(each) if isinstance(n, ast.Constant)}
        for code in source.strings(call.args[0], place) if call.args else ():
            found[code] |= {n for n in numbers if n in range(400, 600)} or {source.default_status(cls)}
    return dict(found)


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


class _Source:
    def __init__(self, checkout):
        self.calls, self.classes, self.recodings = defaultdict(list), [], []
        for package in PACKAGES:
            for file in (checkout / package).rglob("*.py"):
                module = ast.parse(file.read_bytes())
                self._read(module, _Place(module))

    def _read(self, node, place):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                place = place._replace(function=node)
            case ast.ClassDef():
                self.classes.append(node)
                place = place._replace(cls=node)
            case ast.Call():
                self.calls[_name(node.func)].append((node, place))
            case ast.Assign([ast.Attribute(ast.Name("error"), "code")], value):
                self.recodings.append((value, place))
            case ast.Assign([ast.Tuple([ast.Attribute(ast.Name("error"), "code"), *_])], value):
                self.recodings.append((value, place))
        for child in ast.iter_child_nodes(node):
            self._read(child, place)

    def default_status(self, name):
        cls = next(each for each in self.classes if each.name == name)
        for node in cls.body:
            match node:
                case ast.Assign([ast.Name("status")], ast.Constant(status)):
                    return status
        return self.default_status(_name(cls.bases[0]))

    def strings(self, node, place, depth=0):
        """What an expression can be. A code that is only passed on, such as `error.code`, gives nothing."""

        def of(*nodes, at=place):
            return {text for each in nodes for text in self.strings(each, at, depth + 1)}

        match node if depth < 12 else None:
            case ast.Constant(str(text)):
                return {text}
            case ast.JoinedStr(parts):
                return set(map("".join, product(*map(of, parts))))
            case ast.IfExp(_, one, other):
                return of(one, other)
            case ast.Tuple([inner, *_]) | ast.Starred(inner) | ast.FormattedValue(inner):
                return of(inner)
            case ast.Dict(_, values):
                return of(*values)
            case ast.Subscript(table):
                return of(table)
            case ast.Call(ast.Attribute(table, "get"), [_, *default]):
                return of(table, *default)
            case ast.Name(name):
                return {text for value, at in self._values(name, place) for text in of(value, at=at)}
        return set()

    def _values(self, name, place):
        function = place.function
        parameters = [each.arg for each in function.args.args if each.arg != "self"] if function else []
        if name in parameters:
            for call, at in self.calls[function.name]:
                if at.module is place.module or not function.name.startswith("_"):
                    given = dict(zip(parameters, call.args, strict=False))
                    yield (given | {each.arg: each.value for each in call.keywords}).get(name), at
            return
        for node in (*(ast.walk(function) if function else ()), *place.module.body):
            match node:
                case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value):
                    if target == name:
                        yield value, place
                case ast.For(
                    ast.Tuple([ast.Name(target), _]), ast.Call(ast.Attribute(ast.Name(table), "items"))
                ):
                    for value, at in self._values(table, place) if target == name else ():
                        yield from ((key, at) for key in getattr(value, "keys", ()))
