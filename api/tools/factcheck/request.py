"""What `check`, the route and the MCP tool take, and its limits."""

import difflib
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from store.errors import SecondsourceError

MAX_TEXT_CHARS = 20_000
MAX_SOURCES = 20
MAX_SOURCE_CHARS = 200_000  # all sources together
MAX_REQUIRED = 50
MAX_CLAIMS = 200
MAX_PASSAGES = 5_000
MAX_MARKUP = 10_000  # line breaks and markup characters in inline sources, which is what parsing costs
MAX_STEPS = 600_000  # about one for each word that is compared


def _numbered(value: Any) -> Any:
    return str(value) if type(value) is int else value


_Id = Annotated[str, Field(max_length=64, pattern=r"^[\w.-]+( [\w.-]+)*$"), BeforeValidator(_numbered)]


class GivenSource(BaseModel):
    """Give `text`, or the `url` of a page in the snapshot store."""

    model_config = ConfigDict(extra="forbid")

    id: _Id
    text: str | None = Field(default=None, max_length=MAX_SOURCE_CHARS)
    url: str | None = Field(default=None, max_length=2_000)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        origins = [name for name in type(self).model_fields if name != "id"]
        if sum(getattr(self, name) is not None for name in origins) != 1:
            raise ValueError(f"give exactly one of {', '.join(origins)}")
        return self


class LocalSource(GivenSource):
    path: str | None = Field(default=None, max_length=2_000, pattern=r"^[^\x00]+$")


class CheckRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1, max_length=MAX_TEXT_CHARS, description="Cites its sources as [id].")
    sources: list[GivenSource] = Field(max_length=MAX_SOURCES)
    required: list[Annotated[str, Field(min_length=1, max_length=300)]] = Field(
        default=[], max_length=MAX_REQUIRED, description="Facts that the text should cover."
    )

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        ids = [source.id for source in self.sources]
        if repeated := next((name for name in ids if ids.count(name) > 1), None):
            raise ValueError(f"two sources have the id {repeated!r}")
        return self


class _LocalRequest(CheckRequest):
    sources: list[LocalSource] = Field(max_length=MAX_SOURCES)  # type: ignore[assignment]


def parse(value: Any, *, files: bool = False) -> CheckRequest:
    """`files` lets a source be a path, which only the command may."""
    if not isinstance(value, dict):
        raise SecondsourceError("invalid_input", "The input must be a JSON object with text and sources.")
    try:
        return (_LocalRequest if files else CheckRequest).model_validate(value)
    except ValidationError as error:
        # A misspelt key is also a missing one, and explains it.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = ".".join(str(part)[:40] for part in problem["loc"]) or "The input"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        message = _unknown_key(str(problem["loc"][-1])[:40], files)
    if problem["type"].endswith("too_long"):
        raise too_large(f"{place}: {message}.")
    raise SecondsourceError("invalid_input", f"{place}: {message}.")


def _unknown_key(key: str, files: bool) -> str:
    if key == "path" and not files:
        return "only the check command reads files; send the text itself"
    near = difflib.get_close_matches(key.lower(), [*CheckRequest.model_fields, *LocalSource.model_fields], 1)
    return f"unknown key; did you mean {near[0]}" if near else "unknown key"


def too_large(message: str) -> SecondsourceError:
    return SecondsourceError("input_too_large", message, status=413)


def input_schema() -> dict[str, Any]:
    """Without references, so that it can stand inside an OpenAPI document."""
    schema = CheckRequest.model_json_schema()
    schema["properties"]["sources"]["items"] = schema.pop("$defs")["GivenSource"]
    return schema
