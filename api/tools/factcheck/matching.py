"""Find the line that states a claim, or the nearest one that does not."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from api.briefs.findings import Citation, Gap, Issue, IssueType, clip
from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.claims import Clause, cited_clauses, clause
from api.tools.factcheck.conflicts import Flag, disagree
from api.tools.factcheck.diagnosis import differences, surplus
from api.tools.factcheck.documents import Document, Line, aliases, expanded, lines, whole_passages
from api.tools.factcheck.readings import clauses, verbs
from api.tools.factcheck.request import MAX_PASSAGES, MAX_STEPS, too_large
from api.tools.factcheck.support import stated
from api.tools.factcheck.terms import CONTENT, Terms, keys, of_kind, shown, stem, topic, without

_CANDIDATES = 6  # lines tried in each cited source
_MAX_CLAUSES = 8
SCANNED_PER_STEP = 10
_STEPS_PER_PAIR = 20


class Match(NamedTuple):
    line: Line
    reading: Terms


@dataclass
class Outcome:
    """What is known of one sentence."""

    text: str
    previous: list[Match]  # of the sentence before it
    matches: list[Match] = field(default_factory=list)
    issues: list[Issue] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    flag: Flag | None = None

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(match.line.citation for match in self.matches))

    def fail(
        self,
        issue_type: IssueType,
        reason: str,
        expected: str,
        found: str = "",
        lines: Sequence[Line] = (),
        cited: Sequence[str] = (),
    ) -> None:
        issue = Issue(
            claim_text=self.text,
            issue_type=issue_type,
            reason=reason,
            expected_from_source=expected,
            found_in_output=found or self.text,
            source_citations=[*(line.citation for line in lines), *(Citation(source=name) for name in cited)],
        )
        if issue not in self.issues:
            self.issues.append(issue)


class Library:
    """The lines of all sources."""

    def __init__(self, documents: Sequence[Document]) -> None:
        cut = [whole_passages(document.text) for document in documents]
        if (count := sum(1 + passage.text.count(" | ") for found in cut for passage in found)) > MAX_PASSAGES:
            raise too_large(f"The sources have {count:,} sentences and cells; the limit is {MAX_PASSAGES:,}.")
        self._sources = {
            doc.origin.source: list(lines(doc, found)) for doc, found in zip(documents, cut, strict=True)
        }
        self._aliases = {document.origin.source: aliases(document) for document in documents}
        self._steps = 0
        self.ids = frozenset(self._sources)
        self.lines = [line for found in self._sources.values() for line in found]

    def spend(self, steps: int) -> None:
        """Counted, not timed, so that one input always has one result."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise too_large(
                f"The check needs over {MAX_STEPS:,} word comparisons; send fewer sentences at once."
            )

    def match_sentence(self, terms: Terms, previous: list[Match]) -> list[Match]:
        """The lines that state a whole sentence, if every source that it cites has one."""
        whole = clause(terms)
        found = self.match(whole, previous)
        return found if len(found) == len(whole.cited) else []

    def parts(self, terms: Terms) -> list[Clause]:
        found = [terms]
        while len(found) < _MAX_CLAUSES and (halves := clauses(found[-1]) or _cited_halves(found[-1])):
            found[-1:] = halves
        return cited_clauses(found)

    def match(self, claim: Clause, previous: list[Match], *, labelled: bool = False) -> list[Match]:
        """For each cited source, its first line that states the claim."""
        found = []
        for name in claim.cited:
            terms = expanded(claim.terms, self._aliases[name])
            for line in self._nearest(terms, self._sources[name]):
                if line.caveat or not _same_referent(terms, line, previous):
                    continue
                if reading := stated(line, terms, labelled=labelled):
                    found.append(Match(line, reading))
                    break
        return found

    def require(self, claim: Clause, outcome: Outcome, *, labelled: bool = False) -> list[Match]:
        """Record the claim's matches, or else why it has none."""
        found = self.match(claim, outcome.matches or outcome.previous, labelled=labelled)
        outcome.matches += found
        if not claim.cited:
            outcome.fail("UNSUPPORTED", "no_citation", "A citation, as [id].", shown(claim.terms))
        elif not found:
            self._explain(claim, outcome)
        return found

    def rivals(self, match: Match) -> Iterator[Match]:
        """The statements, in any source, that disagree with a matched one."""
        ours = _with_context(match)
        about = topic(ours)
        self.spend(len(self.lines) // SCANNED_PER_STEP)
        for line in self.lines:
            if 2 * len(about & line.topic) < max(min(len(about), len(line.topic)), 1):
                continue
            own = line.origin is match.line.origin
            # Two sentences that begin "It" may speak of two things.
            unnamed = own and keys(line.terms[:1]) in (["it"], ["they"], ["he"], ["she"])
            if unnamed or line.caveat or line.passage is match.line.passage:
                continue
            self.spend(len(ours) + len(line.terms) + _STEPS_PER_PAIR)
            # A clause can disagree, but a statement cut short of its date or place is another one.
            for reading in (line.terms, *clauses(line.terms)):
                if disagree(ours, reading, same_source=own):
                    yield Match(line, reading)
                    break

    def _explain(self, claim: Clause, outcome: Outcome) -> None:
        cited = [line for name in claim.cited for line in self._sources[name]]
        found = shown(claim.terms)
        nearest = self._nearest(claim.terms, cited)
        for line in nearest:
            if stated(line, claim.terms):
                reason = "limited_by_context" if line.caveat else "referent_unclear"
                outcome.fail("UNSUPPORTED", reason, clip(line.caveat) or line.quote, found, [line])
                return
        others = [line for line in self.lines if line.origin.source not in claim.cited]
        for line in self._nearest(claim.terms, others):
            if stated(line, claim.terms):
                expected = f"Stated in [{line.origin.source}], which is not the source cited."
                outcome.fail("UNSUPPORTED", "wrong_source", expected, found, [line])
                return
        if nearest:
            pairs = [(line, reading) for line in nearest for reading in line.readings]
            line, reading = min(pairs, key=lambda pair: _distance(claim.terms, pair[1]))
            named = differences(claim.terms, reading)
            for difference in named:
                outcome.fail(difference.issue_type, difference.reason, line.quote, difference.found, [line])
            if named:
                return
            if 2 * len(topic(claim.terms) & line.topic) > len(topic(claim.terms)) and not _is_absence(
                claim.terms
            ):
                outcome.fail("UNSUPPORTED", "not_stated", line.quote, found, [line])
                return
        if _is_absence(claim.terms):
            outcome.gaps.append(Gap(fact=found, status="NOT DISCLOSED"))
            expected = "NOT DISCLOSED: no cited passage states this absence."
            outcome.fail("UNSUPPORTED", "absence_not_stated", expected, found, cited=claim.cited)
        else:
            outcome.fail(
                "UNSUPPORTED", "not_stated", "No cited passage states this.", found, cited=claim.cited
            )

    def _nearest(self, terms: Terms, candidates: list[Line]) -> list[Line]:
        wanted = frozenset(map(stem, of_kind(terms, *CONTENT)))
        scored = [
            (-shared, len(line.content), index)
            for index, line in enumerate(candidates)
            if (shared := len(wanted & line.content))
        ]
        nearest = [candidates[index] for _, _, index in heapq.nsmallest(_CANDIDATES, scored)]
        compared = sum(len(terms) + len(reading) for line in nearest for reading in line.readings)
        self.spend(compared + len(candidates) // SCANNED_PER_STEP)
        return nearest


def _with_context(match: Match) -> Terms:
    """The reading with the date that a claim may have left out, which tells one event from another."""
    whole = match.line.terms
    undated = of_kind(whole, "date") != of_kind(match.reading, "date")
    return whole if undated and not clauses(whole) else match.reading


def _cited_halves(terms: Terms) -> list[Terms]:
    """ "A [1], but B [2]" is two claims, whatever qualifies either."""
    for index, term in enumerate(terms[:-1]):
        rest = terms[index + 1 + (terms[index + 1].key == ",") :]
        joined = term.kind == "citation" and keys(rest[:1]) in (["and"], ["but"], ["whereas"], [";"])
        if joined and verbs(terms[:index]) and verbs(rest[1:]) and terms[0].kind != "link":
            return [terms[: index + 1], rest[1:]]
    return []


def _same_referent(terms: Terms, line: Line, previous: list[Match]) -> bool:
    """A leading "it" means the same in both texts only if it follows the same sentence."""
    if terms[0].key not in words.PRONOUNS or not previous:
        return True
    before = previous[-1].line
    return before.origin.source == line.origin.source and line.position - before.position in (0, 1)


def _distance(claim: Terms, reading: Terms) -> int:
    """Words weigh most: "revenue was 5" is nearer to "revenue was 6" than to "profit was 5"."""
    added, lost = (
        without(terms, "article", "mark") for terms in (surplus(claim, reading), surplus(reading, claim))
    )
    # A value with a counterpart in the source says more than one without.
    paired = sum(bool(of_kind(added, kind) and of_kind(lost, kind)) for kind in ("amount", "date"))
    return 4 * len(topic(added)) + 2 * len(added) + len(lost) - 3 * paired


def _is_absence(terms: Terms) -> bool:
    return bool(words.NEGATIONS.keys() & keys(terms))
