"""Find and read the configuration."""

import difflib
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from api.config.settings import Settings
from api.files import read_text
from crawler.web import _network
from store.errors import ConfigError, SecondsourceError

LOCAL_FILE = Path("secondsource.toml")

_Place = Sequence[str | int]
_REFERENCE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?")
_SECRET_KEY = re.compile(r"token|secret|key|password|url|headers|proxy$")
_MAX_PROBLEMS = 8
# Pydantic names Python's types; these are TOML's.
_PROBLEMS = {
    "missing": "is required",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "tuple_type": "must be a list, written [a, b] or as [[repeated]] tables",
    "list_type": "must be a list, written [a, b] or as [[repeated]] tables",
    "string_type": "must be text in quotes",
    "path_type": "must be a path in quotes",
}


def load(path: Path | None) -> Settings:
    """With a file, only what it lists is contacted: the defaults are never merged in.

    Its [network] section is put in force for this process.
    """
    settings = _read(locate(path))
    _network.use(settings.network)
    return settings


def _read(path: Path | None) -> Settings:
    if path is None:
        return parse(defaults(), "The built-in configuration", Path.cwd())
    try:
        text = read_text(path)
    except SecondsourceError as error:
        raise ConfigError(error.message) from error
    return parse(text, str(path), path.absolute().parent)


def locate(path: Path | None) -> Path | None:
    """The file in force, or None for the built-in defaults."""
    if path is not None:
        return path
    if named := os.environ.get("SECONDSOURCE_CONFIG"):
        return Path(named)
    # A broken link is an error to report, not a reason to contact the public defaults.
    return LOCAL_FILE if os.path.lexists(LOCAL_FILE) else None


def defaults() -> str:
    packages = ("api.config", "crawler.pages", "crawler.chain")
    return "\n".join((files(package) / "defaults.toml").read_text("utf-8") for package in packages)


def write_defaults(path: Path) -> None:
    text = defaults()
    try:
        # Private, because tokens and node keys tend to be added to it.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
        except OSError:
            path.unlink()  # an empty file would pass for a configuration that lists nothing
            raise
    except FileExistsError as error:
        message = f"{path} exists and was left as it is; move it away, or name another with --config."
        raise SecondsourceError("file_exists", message) from error
    except OSError as error:
        raise SecondsourceError("unwritable_file", f"Cannot write {path}: {error.strerror}.") from error


def parse(text: str, name: str, folder: Path) -> Settings:
    """`name` opens each error, and relative paths start at `folder`."""
    substituted: dict[str, str] = {}
    try:
        written = _expand(tomllib.loads(text), (), substituted)
        return Settings.model_validate(written, context={"folder": folder})
    except tomllib.TOMLDecodeError as error:
        problem = f" is not valid TOML: {error}{_stray_character(text, str(error))}"
    except ValidationError as error:
        problem = ": " + _summary(error.errors(), substituted)
    except RecursionError:
        problem = " is nested too deeply"
    except (ValueError, RuntimeError) as error:  # RuntimeError: a path under an unknown ~user
        problem = f": {error}"
    # Raised out here so that no cause, which could hold a secret, is attached.
    raise ConfigError(f"{name}{problem.rstrip('.')}{'' if problem.endswith('?') else '.'}")


def _stray_character(text: str, problem: str) -> str:
    """A no-break space or a curly quote, pasted from a web page, looks right in an editor."""
    place = re.search(r"at line (\d+), column (\d+)", problem)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f"; retype the {unicodedata.name(found, 'character').lower()} there"


def _expand(value: Any, place: _Place, substituted: dict[str, str]) -> Any:
    """Replace each ${NAME}. `substituted` gains the values read, so that errors can hide them."""
    if isinstance(value, dict):
        return {key: _expand(item, (*place, key), substituted) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, (*place, index), substituted) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value

    def read(match: re.Match[str]) -> str:
        if match[0] == "$${":
            return "${"
        if match[1] is None:
            raise ValueError(f"{_dotted(place)} has a malformed ${{NAME}}; write $${{ for a literal ${{")
        if match[1] not in os.environ:
            raise ValueError(f"{_dotted(place)} needs the environment variable {match[1]}, which is not set")
        substituted[os.environ[match[1]]] = match[0]
        return os.environ[match[1]]

    if "\0" in value:
        raise ValueError(f"{_dotted(place)} holds a NUL character")
    return _REFERENCE.sub(read, value)


def _summary(errors: list[ErrorDetails], substituted: dict[str, str]) -> str:
    # A list whose items all failed is also reported as too short.
    errors = [
        error
        for error in errors
        if error["type"] != "too_short"
        or not any(other["loc"][: len(error["loc"])] == error["loc"] != other["loc"] for other in errors)
    ]
    # A misspelt key also makes the right one "missing", so the spelling comes first.
    errors.sort(key=lambda error: error["type"] != "extra_forbidden")
    problems = [_problem(error, substituted) for error in errors[:_MAX_PROBLEMS]]
    if len(errors) > _MAX_PROBLEMS:
        problems.append(f"and {len(errors) - _MAX_PROBLEMS} more")
    return problems[0] if len(problems) == 1 else "".join(f"\n  {problem}" for problem in problems)


def _problem(error: ErrorDetails, substituted: dict[str, str]) -> str:
    place = error["loc"]
    if error["type"] == "extra_forbidden":
        return f"unknown key {_dotted(place)}; {_suggestion(place)}"
    if error["type"] in _PROBLEMS:
        return f"{_dotted(place)} {_PROBLEMS[error['type']]}"
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    hidden = dict.fromkeys(_secrets(error["input"], _dotted(place)), "…") | substituted
    for secret in sorted(filter(None, hidden), key=len, reverse=True):
        for form in (secret, repr(secret)[1:-1]):
            message = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", hidden[secret], message)
    return f"{_dotted(place)}: {message}" if place else message


def _secrets(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _secrets(item, f"{key}.{inner}")
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, key)
    elif isinstance(value, str) and _SECRET_KEY.search(key):
        yield value


def _suggestion(place: _Place) -> str:
    *parents, key = [part for part in place if isinstance(part, str)]
    known = list(_keys(Settings, ()))
    siblings = [path[-1] for path in known if list(path[:-1]) == parents]
    elsewhere = [".".join(path) for path in known if path[-1] == key]
    nearest = (
        difflib.get_close_matches(key.lower(), siblings, 1, cutoff=0.75)
        or elsewhere[:3]
        or difflib.get_close_matches(key.lower(), siblings, 1, cutoff=0.5)
    )
    if nearest:
        return f"did you mean {' or '.join(nearest)}?"
    return f"the keys here are {', '.join(siblings)}" if siblings else "no keys belong here"


def _keys(annotation: Any, parents: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Every key under a section, looking through lists and optional sections."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            path = (*parents, field.alias or name)
            yield path
            yield from _keys(field.annotation, path)
    for inner in get_args(annotation):
        yield from _keys(inner, parents)


def _dotted(place: _Place) -> str:
    """Such as sources[1].name, counting from 1 as a reader of the file would."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
