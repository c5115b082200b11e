"""Find the pages and changes that a line of a report names."""

import re
from collections.abc import Iterator, Mapping

_NAMED = re.compile(r"(https?://\S*[^\s:;,.]|(?<=\()change \d{1,15}(?=\)))")


def linked(page_ids: Mapping[str, int], text: str) -> Iterator[tuple[str, str]]:
    """The text in parts, each with its address in the console or with ""."""
    for at, part in enumerate(_NAMED.split(text)):
        if part in page_ids:
            yield part, f"/console/pages/{page_ids[part]}"
        elif at % 2 and part.startswith("change "):
            yield part, f"/console/changes/{part.removeprefix('change ')}"
        else:
            yield part, ""
