"""What the index offers for a question, before any page is fetched."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from api.briefs.answers.candidates import Candidate
from api.briefs.answers.fit import Fit

NO_ANSWER = "No passage in the documents answers the question."
ONE_DOCUMENT = "The best answer was found in one document only; no other could be shown to state the same."
ALONE = "One confirmed fact answers the question, but no second one bears on it."


def unmentioned(words: Iterable[str]) -> str:
    return f"The documents do not mention {', '.join(map(repr, words))}."


def in_conflict(reason: object) -> str:
    return f"Current documents conflict on this: {reason}."


@dataclass
class Selection:
    answers: list[Fit] = field(default_factory=list)  # best first; the rest are spares
    related: list[Fit] = field(default_factory=list)
    unconfirmed: Candidate | None = None  # the best passage, when no confirmed one answers
    problem: str = ""
    explanation: list[str] = field(default_factory=list)
    wanted: int = 1  # how many of `related` a brief should have; the rest are spares
    passages: list[Candidate] = field(default_factory=list)  # the next best after `unconfirmed`
    nearby: list[str] = field(default_factory=list)  # other questions, which may or may not pass
