"""The fact-checker's procedure: match each claim, reconcile the sources, then look for gaps."""

import re
from collections.abc import Sequence

from api.briefs.findings import Findings, Gap, VerifiedClaim
from api.tools.factcheck.amounts import Note
from api.tools.factcheck.claims import Sentence, clause, sentences_of
from api.tools.factcheck.conflicts import disagree, sides, take_flag
from api.tools.factcheck.documents import MAX_SENTENCE_CHARS, Document, general_note, with_units
from api.tools.factcheck.matching import Library, Match, Outcome
from api.tools.factcheck.readings import verbs
from api.tools.factcheck.request import MAX_CLAIMS, too_large
from api.tools.factcheck.summing import check_sum
from api.tools.factcheck.terms import CONTENT, of_kind, read, stem, topic, without
from api.tools.factcheck.totals import read_sum
from store.errors import SecondsourceError

_UNDISCLOSED = re.compile(
    r"(?P<a>[^:]+?)(?::| is| are| was| were) not disclosed(?: in the sources?)?(?: ?\[[^\]]*\])*\.?"
    r"|the sources? do(?:es)? not (?:disclose|state) (?P<b>.+)",
    re.IGNORECASE,
)
_FLAG_REACH = 2  # sentences before or after "The sources conflict."


def check(text: str, documents: Sequence[Document], required: Sequence[str] = ()) -> Findings:
    sentences = list(sentences_of(text))
    if not sentences:
        raise SecondsourceError("invalid_input", "text: there is no sentence to check.")
    if len(sentences) > MAX_CLAIMS:
        raise too_large(f"The text has {len(sentences):,} sentences; the limit is {MAX_CLAIMS}.")
    library = Library(documents)
    outcomes: list[Outcome] = []
    note = None
    for sentence in sentences:
        outcome = Outcome(sentence.text, outcomes[-1].matches if outcomes else [])
        _check_sentence(sentence, note, library, outcome)
        note = general_note(sentence.plain) or note
        outcomes.append(outcome)
    for index, outcome in enumerate(outcomes):
        _reconcile(outcome, _flagged_with(index, outcomes), library)
    verified = [outcome for outcome in outcomes if outcome.matches and not outcome.issues]
    return Findings.of(
        [VerifiedClaim(claim_text=o.text, source_citations=o.citations) for o in verified],
        [issue for outcome in outcomes for issue in outcome.issues],
        [
            *(gap for outcome in outcomes for gap in outcome.gaps),
            *(gap for fact in required if (gap := _gap(fact, verified, library))),
        ],
    )


def _check_sentence(sentence: Sentence, note: Note | None, library: Library, outcome: Outcome) -> None:
    if len(sentence.plain) > MAX_SENTENCE_CHARS:
        outcome.fail("UNSUPPORTED", "sentence_too_long", f"At most {MAX_SENTENCE_CHARS:,} characters.")
        return
    terms = with_units(sentence.plain, note, library.ids)
    cited = clause(terms).cited
    if unknown := [name for name in cited if name not in library.ids]:
        found = " ".join(f"[{name}]" for name in unknown)
        outcome.fail("UNSUPPORTED", "unknown_source", "The id of a given source.", found)
        return
    if matches := library.match_sentence(terms, outcome.previous):
        outcome.matches = matches
    elif flag := take_flag(sentence.plain):
        outcome.flag = flag
        for side in sides(with_units(flag.rest, note, library.ids)):
            library.require(side, outcome, labelled=True)
    elif _is_silence(sentence.plain, library, outcome):
        return
    elif total := read_sum(terms):
        check_sum(total, library, outcome)
        return
    else:
        for part in library.parts(terms):
            library.require(part, outcome)
    used = {match.line.origin.source for match in outcome.matches}
    if outcome.matches and not outcome.issues and (idle := [name for name in cited if name not in used]):
        found = " ".join(f"[{name}]" for name in idle)
        outcome.fail(
            "UNSUPPORTED", "idle_citation", "Each cited source states the claim or a clause of it.", found
        )


def _is_silence(sentence: str, library: Library, outcome: Outcome) -> bool:
    """Record "X is not disclosed" as a gap, provided that no source seems to speak of X."""
    match = _UNDISCLOSED.fullmatch(sentence)
    subject = without(read(match["a"] or match["b"], library.ids), "citation") if match else ()
    if not topic(subject) or verbs(subject) or of_kind(subject, "amount", "qualifier", "mark"):
        return False
    wanted = topic(subject)
    if line := next((line for line in library.lines if 2 * len(wanted & line.topic) > len(wanted)), None):
        outcome.fail("UNSUPPORTED", "may_be_disclosed", line.quote, lines=[line])
    else:
        outcome.gaps.append(Gap(fact=outcome.text, status="NOT DISCLOSED"))
    return True


def _flagged_with(index: int, outcomes: list[Outcome]) -> list[Match]:
    """The statements that the text sets against this sentence, under a flag."""
    if outcomes[index].flag and outcomes[index].matches:
        return outcomes[index].matches
    for at, outcome in enumerate(outcomes):
        if outcome.flag and not outcome.matches and abs(at - index) <= _FLAG_REACH:
            near = outcomes[max(at - _FLAG_REACH, 0) : at + _FLAG_REACH + 1]
            return [match for other in near for match in other.matches]
    return []


def _reconcile(outcome: Outcome, flagged: list[Match], library: Library) -> None:
    if outcome.issues:
        return
    flagged = list(dict.fromkeys(flagged))
    length = sum(len(side.reading) for side in flagged)
    library.spend(length * len(flagged))
    if outcome.flag and not any(
        disagree(one.reading, other.reading, same_source=False)
        and topic(read(outcome.flag.subject)) <= one.line.topic
        for one in flagged
        for other in flagged
    ):
        outcome.fail("UNSUPPORTED", "conflict_not_shown", "Two cited statements that disagree.")
    for match in dict.fromkeys(outcome.matches):
        for line, reading in library.rivals(match):
            library.spend(2 * length)
            if not any(
                disagree(match.reading, side.reading, same_source=False)
                and not disagree(reading, side.reading, same_source=False)
                for side in flagged
            ):
                outcome.fail("CONFLICT", "conflict_not_flagged", line.quote, lines=[match.line, line])
                return


def _gap(fact: str, verified: list[Outcome], library: Library) -> Gap | None:
    wanted = frozenset(map(stem, of_kind(read(fact), *CONTENT)))
    for outcome in verified:
        if wanted and wanted <= {stem(term) for match in outcome.matches for term in match.reading}:
            return None
    line = next((line for line in library.lines if wanted and wanted <= line.content), None)
    if line is None:
        return Gap(fact=fact, status="NOT DISCLOSED")
    return Gap(fact=fact, status="MISSING", source_citations=[line.citation])
