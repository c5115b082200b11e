"""Keep Python's recursion limit where it was.

web3 and x402 import py_ecc, which raises the limit to 100,000 for curve arithmetic that we never use.
Deeply nested input then overflows the C stack and kills the process, in place of a RecursionError.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_CULPRIT = "py_ecc"
_USUAL_LIMIT = 1000


def keep_limit() -> None:
    """Importing py_ecc here and undoing it would be simpler, but would slow every command's start."""
    if _CULPRIT in sys.modules:
        sys.setrecursionlimit(_USUAL_LIMIT)
    else:
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == _CULPRIT else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        limit = sys.getrecursionlimit()
        try:
            super().exec_module(module)
        finally:
            sys.setrecursionlimit(limit)
