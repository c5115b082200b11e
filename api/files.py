"""The one place that reads what users supply: files, standard input and request bodies."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler import _decoding
from crawler.nesting import deeper_than
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from starlette.types import Message, Receive

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 32


def read_text(path: Path) -> str:
    """The text of a file, or of standard input for "-"."""
    return decode(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    try:
        with open(sys.stdin.fileno() if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SecondsourceError("unreadable_file", f"Cannot read {path}: {error.strerror}.") from error
    if len(raw) > MAX_FILE_BYTES:
        raise SecondsourceError("file_too_large", f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
    return raw


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def decode(raw: bytes, name: str) -> str:
    """With line ends made LF."""
    try:
        text = _decoding.decode(raw, "utf-8" if _holds_utf8(raw) else "cp1252", "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        place = f"byte 0x{error.object[error.start]:02X} in line {line}"
        problem = f"{name} is not UTF-8, UTF-16 or Windows-1252 throughout ({place}); save it as UTF-8."
        raise SecondsourceError("invalid_encoding", problem) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _holds_utf8(raw: bytes) -> bool:
    """Windows-1252 seldom spells a UTF-8 character by chance, and would garble each one in a damaged file."""
    valid = raw.decode("utf-8", "ignore")
    characters, strays = len(valid) - len(valid.encode("ascii", "ignore")), len(raw) - len(valid.encode())
    return 4 * characters >= strays


def parse_json(text: str, name: str, parse_float: Callable[[str], Any] = float) -> Any:
    """Strict JSON: no repeated keys, NaN, lone surrogates or deep nesting."""
    if deeper_than(text, MAX_NESTING):
        raise SecondsourceError("invalid_json", f"{name} is nested more than {MAX_NESTING} deep.")
    try:
        value = json.loads(
            text, object_pairs_hook=_unique, parse_constant=_no_constant, parse_float=parse_float
        )
        _check_strings(value)
    except UnicodeEncodeError as error:
        raise SecondsourceError("invalid_json", f"{name} holds half of a surrogate pair.") from error
    except ValueError as error:
        raise SecondsourceError("invalid_json", f"{name} is not valid JSON: {error}.") from error
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key[:80]!r} is repeated")
        found[key] = value
    return found


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _check_strings(value: Any) -> None:
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_strings(item)


def replaying(body: bytes, receive: "Receive") -> "Receive":
    """A `receive` that first gives a body that was already read from it."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> "Message":
        return unread.pop() if unread else await receive()

    return replay
