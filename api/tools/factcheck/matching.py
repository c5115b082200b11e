"""Find the lines that support a claim, or say why there are none."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from api.briefs.findings import Citation, Gap, Issue, IssueType, clip
from api.tools.factcheck._deciding import SURE, Verdict, decide, explain, repeats
from api.tools.factcheck._judge import Judge
from api.tools.factcheck._premises import Search, refers_back, spoken
from api.tools.factcheck.claims import Clause, cited_clauses, clause
from api.tools.factcheck.conflicts import Flag, at_odds, disagree
from api.tools.factcheck.documents import Document, Line, aliases, expanded, lines, whole_passages
from api.tools.factcheck.request import MAX_PASSAGES, MAX_STEPS, too_large
from api.tools.factcheck.terms import Terms, keys, of_kind, shown, topic

SCANNED_PER_STEP = 10
_STEPS_PER_PAIR = 20
_DENIAL_TERMS = 14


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
    line: int | None = None  # in a draft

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
            line=self.line,
        )
        if issue not in self.issues:
            self.issues.append(issue)


class Library:
    """The lines of all sources. `allowance` multiplies the limits, for a user's own machine."""

    def __init__(self, documents: Sequence[Document], judge: Judge | None = None, allowance: int = 1) -> None:
        cut = [whole_passages(document.text) for document in documents]
        count = sum(1 + passage.text.count(" | ") for found in cut for passage in found)
        if count > (limit := MAX_PASSAGES * allowance):
            raise too_large(f"The sources have {count:,} sentences and cells; the limit is {limit:,}.")
        self._sources = {
            doc.origin.source: list(lines(doc, found)) for doc, found in zip(documents, cut, strict=True)
        }
        self._aliases = {document.origin.source: aliases(document) for document in documents}
        self._judge = judge or Judge(None)
        self._steps, self._max_steps, self._counting = 0, MAX_STEPS * allowance, threading.Lock()
        self.ids = frozenset(self._sources)
        self.lines = [line for found in self._sources.values() for line in found]
        self._frequency = Counter(cue for line in self.lines for cue in line.content)

    def spend(self, steps: int) -> None:
        """Counted, not timed, so that one input always has one result."""
        with self._counting:
            self._steps += steps
        if self._steps > self._max_steps:
            raise too_large(
                f"The check needs over {self._max_steps:,} word comparisons; send fewer sentences at once."
            )

    def search(self, terms: Terms, names: Sequence[str]) -> Search:
        found = [line for name in names for line in self._sources[name]]
        for name in names:
            terms = expanded(terms, self._aliases[name])
        self.spend(len(found) // SCANNED_PER_STEP + len(terms) * _STEPS_PER_PAIR)
        return Search(terms, found, self._frequency, len(self.lines))

    def repeated(self, claim: Clause) -> bool:
        return bool(repeats(self.search(claim.terms, claim.cited)))

    def match(self, claim: Clause, previous: list[Match], *, labelled: bool = False) -> list[Match]:
        """The lines that support the claim between them."""
        return self.require(claim, Outcome(claim.words, previous), labelled=labelled)

    def require(self, claim: Clause, outcome: Outcome, *, labelled: bool = False) -> list[Match]:
        """Record the claim's matches, or else why it has none."""
        if not claim.cited:
            outcome.fail("UNSUPPORTED", "no_citation", "A citation, as [id].", shown(claim.terms))
            return []
        search = self.search(claim.terms, claim.cited)
        verdict = decide(search, claim.words, self._judge, labelled=labelled)
        if verdict.reason:
            self._explain(claim, search, verdict, outcome)
            return []
        # The date that a claim leaves out still tells its event from another.
        dates = () if of_kind(search.claim, "date") else of_kind(verdict.lines[0].terms, "date")
        found = [Match(line, search.claim + dates) for line in verdict.lines]
        outcome.matches += found
        return found

    def match_sentence(self, terms: Terms, previous: list[Match]) -> list[Match]:
        return self.match(clause(terms), previous)

    def parts(self, terms: Terms) -> list[Clause]:
        """The stretches of a sentence, each with the citations that close it."""
        ends = [
            at + 1
            for at, term in enumerate(terms)
            if term.kind == "citation" and not of_kind(terms[at + 1 : at + 2], "citation")
        ]
        return cited_clauses([terms[start:end] for start, end in pairwise([0, *ends[:-1], len(terms)])])

    def rivals(self, match: Match) -> Iterator[Match]:
        """The statements, in any source, that disagree with a matched one."""
        ours, about = match.reading, topic(match.reading)
        asked = False
        self.spend(len(self.lines) // SCANNED_PER_STEP)
        for line in self.lines:
            if 2 * len(about & line.topic) < max(len(about), 1) or line.caveat or not line.says:
                continue
            own = line.origin is match.line.origin
            # Two sentences that begin "It" may speak of two things.
            if line.passage is match.line.passage or (own and refers_back(line.says)):
                continue
            self.spend(len(ours) + len(line.terms) + _STEPS_PER_PAIR)
            if disagree(ours, line.terms, same_source=own) and (not own or match.line.topic <= about):
                yield Match(line, line.terms)
            elif not own and not asked and (odds := at_odds(ours, line.terms, same_source=False)) and odds[0]:
                # In other words: the rival must support the claim with its own value put in.
                asked = True
                mended = f"{shown(ours).replace(*odds)}."
                if self._judge.models is None or self._judge(spoken([line], ()), mended).entailment >= SURE:
                    yield Match(line, line.terms)

    def _explain(self, claim: Clause, search: Search, verdict: Verdict, outcome: Outcome) -> None:
        found = shown(claim.terms)
        if verdict.reason == "limited_by_context":
            outcome.fail("UNSUPPORTED", verdict.reason, clip(verdict.lines[0].caveat), found, verdict.lines)
            return
        others = [name for name in self._sources if name not in claim.cited]
        if others and (elsewhere := repeats(self.search(claim.terms, others))):
            expected = f"Stated in [{elsewhere[0].origin.source}], which is not the source cited."
            outcome.fail("UNSUPPORTED", "wrong_source", expected, found, elsewhere[:1])
            return
        line, differences = explain(search, claim.words, verdict, self._judge)
        if line and differences:
            for difference in differences:
                outcome.fail(difference.issue_type, difference.reason, line.quote, difference.found, [line])
        elif verdict.lines and search.share(verdict.lines[0]) >= 1 / 3 and not _is_absence(search, verdict):
            nearest = verdict.lines[0]
            outcome.fail("UNSUPPORTED", verdict.reason, nearest.quote, verdict.found or found, [nearest])
        elif _is_absence(search, verdict):
            outcome.gaps.append(Gap(fact=found, status="NOT DISCLOSED"))
            expected = "NOT DISCLOSED: no cited passage states this absence."
            outcome.fail("UNSUPPORTED", "absence_not_stated", expected, found, cited=claim.cited)
        else:
            expected = "No cited passage states this."
            outcome.fail("UNSUPPORTED", verdict.reason, expected, verdict.found or found, cited=claim.cited)


def _is_absence(search: Search, verdict: Verdict) -> bool:
    """A denial, where the nearest line denies nothing."""
    denies = "not" in keys(search.claim) and len(search.claim) <= _DENIAL_TERMS
    return denies and not any("not" in keys(line.terms) for line in verdict.lines[:1])
