"""Choose the few lines of a source that the model reads for a claim."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from api.tools.factcheck._judge import Judge
from api.tools.factcheck.documents import Line, cues
from api.tools.factcheck.terms import Terms, of_kind, read, topic, wording

MAX_LINES = 5
MAX_WORDS = 170  # the model's time grows with them
MAX_WIDER_WORDS = 240
_CANDIDATES = 40
_RANKED = 16
_WORTH_A_LINE = 0.04  # of the claim's weight
_REFERS_BACK = re.compile(
    r"\W*(?:(?:\w+ ){0,3}\w+, |but |and )?(?:he|she|it|they|his|her|its|their|this|these)\b", re.I
)


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.match(text))


class Search:
    """One claim against some lines. A word weighs more the fewer lines have it."""

    def __init__(self, claim: Terms, lines: Sequence[Line], frequency: Counter[str], total: int) -> None:
        self.claim, self.lines = claim, lines
        weights = {cue: math.log(2 + total / (1 + frequency[cue])) for cue in sorted(cues(claim))}
        self._weights = {cue: weight / sum(weights.values()) for cue, weight in weights.items()}
        self.wanted = frozenset(weights)
        sharing = (line for line in lines if not self.wanted.isdisjoint(line.content))
        self.nearest = heapq.nsmallest(
            _CANDIDATES, sharing, lambda line: (-self.share(line), len(line.terms))
        )

    def share(self, *lines: Line, of: frozenset[str] | None = None) -> float:
        """How much of the claim the lines have between them, from 0 to 1."""
        found = {cue for line in lines for cue in (self.wanted if of is None else of) & line.content}
        return math.fsum(self._weights.get(cue, 0) for cue in found)

    def by_subject(self) -> list[Line]:
        """Those that are most about the same thing first, whatever their values."""
        about = topic(self.claim)
        return sorted(filter(self._usable, self.nearest), key=lambda line: -self.share(line, of=about))

    def premise(self) -> list[Line]:
        """Each line adds what the others lack. The first covers most."""
        usable = list(filter(self._usable, self.nearest))
        chosen: list[Line] = []
        missing = self.wanted
        while usable and len(chosen) < MAX_LINES:
            line = max(usable, key=lambda line: self.share(line, of=missing) + self.share(line) / 5)
            usable.remove(line)
            if chosen and self.share(line, of=missing) < _WORTH_A_LINE:
                continue
            if not chosen or _words([*chosen, line]) <= MAX_WORDS:
                chosen.append(line)
                missing -= line.content
        if missing and chosen:  # a paraphrase may lie in a line that adds no word of the claim
            for line in self.nearest[:3]:
                if line not in chosen and self._usable(line) and _words([*chosen, line]) <= MAX_WORDS // 2:
                    chosen.append(line)
        return self.with_antecedent(chosen)

    def widened(self, chosen: list[Line], words: str, judge: Judge) -> list[Line]:
        """Add what the ranking model finds, since a paraphrase shares few words, and the source's title."""
        pool = dict.fromkeys([*self.nearest, *self.lines[:_RANKED]])
        candidates = list(islice(filter(self._usable, pool), _RANKED))
        best = [candidates[place] for place in judge.ranked(words, [line.says for line in candidates])[:4]]
        title = [line for line in self.lines if chosen and line.origin is chosen[0].origin][:1]
        found = list(chosen)
        for line in filter(self._usable, best + title):
            if line not in found and _words([*found, line]) <= MAX_WIDER_WORDS:
                found.append(line)
        return found

    def needed(self, lines: list[Line]) -> list[Line]:
        """Those worth quoting: each has a word of the claim that the ones before it lack."""
        found = lines[:1]
        for line in lines[1:]:
            if self.share(*found, line) > self.share(*found):
                found.append(line)
        return self.with_antecedent(found)

    def borrowed(self, lines: Sequence[Line]) -> float:
        """The share of the claim's pairs of words that stand together in the lines too."""
        ours = list(pairwise(wording(self.claim)))
        theirs = {pair for line in lines for pair in pairwise(wording(line.terms))}
        return sum(pair in theirs for pair in ours) / max(len(ours), 1)

    def with_antecedent(self, chosen: list[Line]) -> list[Line]:
        """Add the line that says who the first one's "he" or "it" is."""
        if chosen and refers_back(chosen[0].says) and (index := self.lines.index(chosen[0])):
            before = self.lines[index - 1]
            fits = _words([*chosen, before]) <= MAX_WORDS
            if fits and before.origin is chosen[0].origin and before not in chosen and self._usable(before):
                return [*chosen, before]
        return chosen

    def _usable(self, line: Line) -> bool:
        """A line that its context limits serves only a claim that repeats some of the limit."""
        if not line.caveat:
            return bool(line.says)
        limit, own = read(line.caveat), of_kind(self.claim, "qualifier")
        repeated = topic(limit) - line.topic & self.wanted or set(of_kind(limit, "qualifier")) & set(own)
        return bool(line.says and repeated)


def _words(lines: list[Line]) -> int:
    return sum(line.says.count(" ") + 1 for line in lines)


def spoken(lines: Sequence[Line], claim: Terms) -> str:
    """The lines in their order. Amounts that code has found equal take the claim's spelling."""
    spellings = {term.key: term.text for term in of_kind(claim, "amount")}
    said = []
    for line in sorted(lines, key=lambda line: (line.origin.source, line.position)):
        text = line.says
        for term in of_kind(line.terms, "amount"):
            if spellings.get(term.key, term.text) != term.text:
                text = re.sub(rf"(?<![\w.,]){re.escape(term.text)}(?![.,]?\w)", spellings[term.key], text)
        said += [text, *([line.caveat] if line.caveat and line.caveat not in text else [])]
    return " ".join(text if re.search(r"[.!?:]\W*$", text) else f"{text}." for text in dict.fromkeys(said))
