"""The fact-checker's procedure: match each claim, reconcile the sources, then look for gaps."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, groupby
from typing import NamedTuple

from api.briefs.findings import Findings, Gap, VerifiedClaim
from api.tools.factcheck._judge import NO_MODELS, Judge
from api.tools.factcheck.claims import Sentence, clause, sentences_of
from api.tools.factcheck.conflicts import at_odds, disagree, sides, take_flag
from api.tools.factcheck.documents import MAX_SENTENCE_CHARS, Document, cues, general_note, with_units
from api.tools.factcheck.matching import Library, Match, Outcome
from api.tools.factcheck.request import MAX_CLAIMS, too_large
from api.tools.factcheck.summing import check_sum
from api.tools.factcheck.terms import CITATION, Terms, keys, of_kind, read, topic, without
from api.tools.factcheck.totals import read_sum
from crawler.reading._amounts import Note
from crawler.reading.models import load
from crawler.reading.settings import ModelSettings
from store.errors import SecondsourceError

_UNDISCLOSED = re.compile(
    r"(?P<a>[^:]+?)(?::| is| are| was| were) not disclosed(?: in the sources?)?(?: ?\[[^\]]*\])*\.?"
    r"|the sources? do(?:es)? not (?:disclose|state) (?P<b>.+)",
    re.IGNORECASE,
)
_FLAG_REACH = 2  # sentences before or after "The sources conflict."
_PRONOUNS = ("he", "she", "it", "they")


class _Claim(NamedTuple):
    sentence: Sentence
    note: Note | None
    terms: Terms
    covering: Terms  # if it has no citation: the next one, and those that close its paragraph


def check(
    text: str, documents: Sequence[Document], required: Sequence[str] = (), *, judge: Judge | None = None
) -> Findings:
    """Without a `judge`, the models in the user's own cache decide, if they are there."""
    judge = judge or Judge(load(ModelSettings()))
    # Only in a draft does a citation cover its paragraph.
    sentences = [Sentence(one.text, one.plain, 0, place) for place, one in enumerate(sentences_of(text))]
    return check_sentences(sentences, documents, required, judge)


def check_sentences(
    sentences: Sequence[Sentence],
    documents: Sequence[Document],
    required: Sequence[str],
    judge: Judge,
    allowance: int = 1,
) -> Findings:
    if not sentences:
        raise SecondsourceError("invalid_input", "text: there is no sentence to check.")
    if len(sentences) > (limit := MAX_CLAIMS * allowance):
        raise too_large(f"The text has {len(sentences):,} sentences; the limit is {limit:,}.")
    library = Library(documents, judge, allowance)
    claims = _claims(sentences, library.ids)
    outcomes = _outcomes(claims, library, judge)
    for index, (claim, outcome) in enumerate(zip(claims, outcomes, strict=True)):
        outcome.previous = outcomes[index - 1].matches if index else []
        _check_referent(claim, outcome, library)
        _check_citations(index, claims, outcomes, library)
        _reconcile(outcome, _flagged_with(index, outcomes), library)
    verified = [outcome for outcome in outcomes if outcome.matches and not outcome.issues]
    findings = Findings.of(
        [VerifiedClaim(claim_text=o.text, source_citations=o.citations, line=o.line) for o in verified],
        [issue for outcome in outcomes for issue in outcome.issues],
        [
            *(gap for outcome in outcomes for gap in outcome.gaps),
            *(gap for fact in required if (gap := _gap(fact, verified, library))),
        ],
    )
    if judge.models is None:
        return findings.model_copy(update={"notice": NO_MODELS})
    return findings.model_copy(update={"models": judge.models.revisions("rank", "entail_large")})


def _claims(sentences: Sequence[Sentence], ids: frozenset[str]) -> list[_Claim]:
    found: list[_Claim] = []
    note = None
    for _, paragraph in groupby(sentences, lambda sentence: sentence.paragraph):
        own = []
        for sentence in paragraph:
            terms = with_units(sentence.plain[-MAX_SENTENCE_CHARS:], note, ids)
            own.append(_Claim(sentence, note, terms, ()))
            note = general_note(sentence.plain) or note
        closing = of_kind(own[-1].terms, "citation")
        for place, claim in enumerate(own):
            following = next(filter(None, (of_kind(other.terms, "citation") for other in own[place:])), ())
            covered = closing and not of_kind(claim.terms, "citation")
            found.append(claim._replace(covering=following + closing) if covered else claim)
    return found


def _outcomes(claims: list[_Claim], library: Library, judge: Judge) -> list[Outcome]:
    found: list[Outcome] = []
    pool = ThreadPoolExecutor(judge.threads, "checking")
    try:
        for outcome in pool.map(lambda claim: _check_sentence(claim, library), claims):
            found.append(outcome)
            if judge.progress:
                judge.progress(len(found), len(claims))
    finally:
        pool.shutdown(cancel_futures=True)
    return found


def _check_sentence(claim: _Claim, library: Library) -> Outcome:
    plain, terms = claim.sentence.plain, claim.terms + claim.covering
    outcome = Outcome(claim.sentence.text, [], line=claim.sentence.line or None)
    whole = clause(terms)._replace(text=_without_citations(plain, library.ids))
    if len(plain) > MAX_SENTENCE_CHARS:
        outcome.fail("UNSUPPORTED", "sentence_too_long", f"At most {MAX_SENTENCE_CHARS:,} characters.")
    elif unknown := [name for name in whole.cited if name not in library.ids]:
        found = " ".join(f"[{name}]" for name in unknown)
        outcome.fail("UNSUPPORTED", "unknown_source", "The id of a given source.", found)
    elif library.repeated(whole):
        library.require(whole, outcome)
    elif flag := take_flag(plain):
        outcome.flag = flag
        for side in sides(with_units(flag.rest, claim.note, library.ids)):
            library.require(side, outcome, labelled=True)
    elif _is_silence(plain, library, outcome):
        pass
    elif total := read_sum(terms):
        check_sum(total, library, outcome)
    else:
        library.require(whole, outcome)
    return outcome


def _without_citations(sentence: str, ids: frozenset[str]) -> str:
    def kept(match: re.Match[str]) -> str:
        return "" if all(name.strip() in ids for name in re.split("[,;]", match[1])) else match[0]

    return re.sub(f" ?{CITATION.pattern}", kept, sentence).strip()


def _is_silence(sentence: str, library: Library, outcome: Outcome) -> bool:
    """Record "X is not disclosed" as a gap, provided that no source seems to speak of X."""
    match = _UNDISCLOSED.fullmatch(sentence)
    subject = without(read(match["a"] or match["b"], library.ids), "citation") if match else ()
    wanted = topic(subject)
    if (
        not 0 < len(wanted) <= 4
        or of_kind(subject, "amount", "qualifier", "mark", "auxiliary")
        or "and" in keys(subject)
    ):
        return False
    if line := next((line for line in library.lines if 2 * len(wanted & line.topic) > len(wanted)), None):
        if "not" in keys(line.terms):  # the source may say so itself
            return False
        outcome.fail("UNSUPPORTED", "may_be_disclosed", line.quote, lines=[line])
    else:
        outcome.gaps.append(Gap(fact=outcome.text, status="NOT DISCLOSED"))
    return True


def _check_referent(claim: _Claim, outcome: Outcome, library: Library) -> None:
    """A leading "it" means the same in both texts only if what precedes it has the same subject."""
    if outcome.issues or not (outcome.matches and outcome.previous) or claim.terms[0].key not in _PRONOUNS:
        return
    line, before = outcome.matches[0].line, outcome.previous[0]
    index = library.lines.index(line)
    context = [other for other in library.lines[max(index - 3, 0) : index + 1] if other.origin is line.origin]
    # Back to the last line that names its subject.
    named = max(
        (at for at, other in enumerate(context) if keys(other.terms[:1]) not in map(list, zip(_PRONOUNS))),
        default=0,
    )
    about = topic(before.reading) | before.line.topic
    if keys(before.reading[:1]) != keys(claim.terms[:1]) and not any(
        about & other.topic for other in context[named:]
    ):
        outcome.fail("UNSUPPORTED", "referent_unclear", line.quote, claim.terms[0].text, [line])


def _check_citations(index: int, claims: list[_Claim], outcomes: list[Outcome], library: Library) -> None:
    """Each source must bear on what it is cited for, which at a paragraph's end is any sentence of it."""
    claim, outcome = claims[index], outcomes[index]
    if outcome.issues or not outcome.matches or outcome.flag:
        return
    used = {match.line.origin.source for match in outcome.matches}
    for other, result in zip(claims[:index], outcomes, strict=False):
        if other.covering and other.sentence.paragraph == claim.sentence.paragraph:
            # What an unsupported sentence was meant to rest on is unknown.
            used |= set(keys(other.covering)) if result.issues else {c.source for c in result.citations}
    parts = library.parts(claim.terms)
    for part in parts:
        for name in part.cited:
            if len(parts) > 1 or name not in used:
                own = library.search(part.terms, [name])
                best = library.search(part.terms, clause(claim.terms).cited)
                shares = [search.share(*search.nearest[:1]) for search in (own, best)]
                shared = len(part.cited) > 1 and name in used
                if shares[0] < shares[1] * (0.5 if len(part.cited) > 1 else 0.7) and not shared:
                    expected = "Each cited source states the claim or a clause of it."
                    outcome.fail("UNSUPPORTED", "idle_citation", expected, f"[{name}]")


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
        _opposed(one.reading, other.reading) and topic(read(outcome.flag.subject)) <= one.line.topic
        for one in flagged
        for other in flagged
    ):
        outcome.fail("UNSUPPORTED", "conflict_not_shown", "Two cited statements that disagree.")
    for one, other in (
        () if flagged else combinations(dict.fromkeys(match.line for match in outcome.matches), 2)
    ):
        if one.origin is not other.origin and disagree(one.terms, other.terms, same_source=False):
            outcome.fail("CONFLICT", "conflict_not_flagged", other.quote, lines=[one, other])
            return
    # A claim's first line is the one that states most of it.
    for match in {match.reading: match for match in reversed(outcome.matches)}.values():
        for line, reading in library.rivals(match):
            library.spend(2 * length)
            rests_on = any(line is other.line for other in (*outcome.matches, *flagged))
            if not rests_on and not any(
                _opposed(match.reading, side.reading) and not _opposed(reading, side.reading)
                for side in flagged
            ):
                outcome.fail("CONFLICT", "conflict_not_flagged", line.quote, lines=[match.line, line])
                return


def _opposed(one: Terms, other: Terms) -> bool:
    return bool(topic(one) & topic(other)) and at_odds(one, other, same_source=False) is not None


def _gap(fact: str, verified: list[Outcome], library: Library) -> Gap | None:
    wanted = cues(read(fact))
    for outcome in verified:
        if wanted and wanted <= cues(tuple(term for match in outcome.matches for term in match.reading)):
            return None
    line = next((line for line in library.lines if wanted and wanted <= line.content), None)
    if line is None:
        return Gap(fact=fact, status="NOT DISCLOSED")
    return Gap(fact=fact, status="MISSING", source_citations=[line.citation])
