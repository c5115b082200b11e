"""Results as a terminal shows them, for the commands and the demo."""

import json
import re
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

# Control characters and direction overrides would let a page repaint or reorder the terminal.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Pass all text from pages, nodes and users through this before it reaches a terminal."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_json(value: Any) -> None:
    # printable's escapes are JSON's own, so the value is unchanged.
    print(printable(json.dumps(value, indent=2, ensure_ascii=False)))


def terminal(*, stderr: bool = False) -> "Console":
    """A Rich console that reads no markup. Piped output is not wrapped, so that it can be searched."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)
