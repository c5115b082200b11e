"""The entailment model, as the checker asks it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from crawler.reading.models import Models

NO_MODELS = "No models are installed, so only copied sentences can be verified. Run `secondsource models`."


class Chances(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


@dataclass(frozen=True)
class Judge:
    models: Models | None
    threads: int = 1  # sentences that are read at once
    progress: Callable[[int, int], object] | None = None  # told the sentences done, and their number

    def ranked(self, claim: str, passages: list[str]) -> list[int]:
        """The places of the passages, the most relevant first."""
        scores = self.models.rank(claim, passages) if self.models else []
        return sorted(range(len(scores)), key=lambda place: -scores[place])

    def __call__(self, premise: str, claim: str) -> Chances:
        if self.models is None:
            return Chances(0, 1, 0)
        return Chances(*map(float, self.models.entail([(premise, claim)], large=True)[0]))
