"""With models: the passages that lie nearest to a question, by meaning and by words together."""

import re
from collections.abc import Iterator
from itertools import islice

from api.briefs.answers.candidates import Candidate, Index, Indexed
from api.briefs.answers.fit import where_asked
from api.briefs.answers.question import Query
from crawler.reading import _cuts, scope
from crawler.reading._vectors import embed
from crawler.reading.models import Models

_BY_WORDS = 0.5  # beside the cosine, for a passage that has every term
_THROUGH_SECOND = 0.06  # what a claim loses when only its second is near
_LOOKED_AT = 150
_PASSAGES = 14
_CLAIMS = 24
_PROTOCOL = re.compile(r"(?i)(?:\b(?:in|with|for|on|of|under) )?\bx402(?:'s)?(?![\w./-]\w)")


class Retrieval:
    def __init__(self, query: Query, index: Index, models: Models) -> None:
        self.query, self.index, self._models = query, index, models
        # Every page is about x402, so the word only draws up the few that define it.
        self.asked = " ".join(_PROTOCOL.sub("", query.text).split()) if query.subject else query.text
        vectors = index.vectors
        self._cosines = vectors.cosines(embed(models, [self.asked]))[0]
        self._scores = self._cosines.copy()
        total = sum(query.weights.values())
        for confirmed in (False, True):
            for id, weight in index.scores(query.weights, confirmed=confirmed).items():
                self._scores[vectors.places[id]] += _BY_WORDS * weight / total
        nearest = vectors.nearest(self._scores, -1, 4 * _LOOKED_AT)
        claims = {id: self.nearness(id) for id in nearest if id in index.confirmed}
        for second in nearest[:_LOOKED_AT]:
            for id in index.seconded.get(second, ()):
                claims[id] = max(self.nearness(id), self.nearness(second) - _THROUGH_SECOND)
        self.passages = list(islice(self._in_scope(nearest), _PASSAGES))
        self.claims = list(islice(self._in_scope(sorted(claims, key=lambda id: -claims[id])), _CLAIMS))
        self._ranks: dict[str, float] = {}

    def cosine(self, id: int) -> float:
        return float(self._cosines[self.index.vectors.places[id]])

    def nearness(self, id: int) -> float:
        return float(self._scores[self.index.vectors.places[id]])

    def ranks(self, mentions: list[Indexed], *, placed: bool = True) -> list[float]:
        """How well each answers, by the ranking model: under its headings, or by its own words alone."""
        texts = [f"{m.setting}: " * placed + _cuts.as_prose(m.text) for m in mentions]
        new = [text for text in dict.fromkeys(texts) if text not in self._ranks]
        self._ranks.update(zip(new, self._models.rank(self.asked, new), strict=True))
        return [self._ranks[text] for text in texts]

    def rank_texts(self, question: str, texts: list[str]) -> list[float]:
        return self._models.rank(question, texts)

    def _in_scope(self, ids: list[int]) -> Iterator[Candidate]:
        for start in range(0, min(len(ids), _LOOKED_AT), _PASSAGES):
            for candidate in self.index.load(ids[start : start + _PASSAGES]):
                mention = candidate.mention
                if scope.shared(mention.scope, where_asked(self.query, mention)) is not None:
                    yield candidate
