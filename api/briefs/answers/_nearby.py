"""Questions about the names in confirmed facts. Only asking them tells whether they pass."""

import re
from collections.abc import Iterable

from api.briefs.answers.candidates import Candidate

# How to ask about each kind of name.
ASKING = {
    r"\b([A-Z]+(?:-[A-Z]+)+) header": "What does the {} header contain in x402?",
    r"(?<!\S)(/[a-z]+) endpoint": "What does the {} endpoint do in x402?",
    r"^([a-z]+[A-Z]\w+) \| ": "What is the {} field in x402?",
}
_DEFINED = {
    r"^(?:The |An? )?([\w-]+(?: [\w-]+){0,2}?) (?:is an?|enables|lets|allows) ": "What is {} in x402?"
}
_MOST = 2  # each costs a reading


def questions(near: Iterable[Candidate]) -> list[str]:
    """The nearest first."""
    asked = (
        wording.format(name)
        for candidate in near
        if candidate.seconds and not candidate.rival
        for pattern, wording in (_DEFINED | ASKING).items()
        for name in re.findall(pattern, candidate.mention.text)[:1]
    )
    return [*dict.fromkeys(question.replace("x402 in x402", "x402") for question in asked)][:_MOST]
