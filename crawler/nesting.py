"""How deep and how crowded JSON is, found without parsing it."""

import re
from itertools import accumulate, islice

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NOT_BRACKETS = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)++', re.DOTALL)
# A run of openings that no limit on depth allows is one part, so that it is refused for its depth.
_PART = re.compile(rf'[^",\[{{]*+(?:({_STRING}|,|[\[{{]{{100,}}+|[\[{{])|\Z)', re.DOTALL)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


def deeper_than(text: str, limit: int) -> bool:
    if text.count("[") + text.count("{") <= limit:
        return False
    depths = accumulate(map(_STEPS.__getitem__, _NOT_BRACKETS.sub("", text)))
    # A parser stops at a bracket that closes nothing, so this can too.
    return next((depth for depth in depths if not 0 <= depth <= limit), 0) > limit


def more_parts_than(text: str, limit: int) -> bool:
    """Parts are strings, commas and openings: parsing costs by these, not by bytes. Stops at the limit."""
    parts = (part for part in _PART.finditer(text) if part.lastindex)
    return len(text) > limit and next(islice(parts, limit, None), None) is not None
