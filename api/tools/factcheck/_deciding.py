"""Whether the cited lines support a claim. The model decides what the words mean, and code can veto."""

from typing import NamedTuple

from api.tools.factcheck._judge import Chances, Judge
from api.tools.factcheck._premises import Search, spoken
from api.tools.factcheck._vetoes import (
    Veto,
    has_limit,
    lost_limit,
    lost_passive,
    lost_qualifier,
    lost_speaker,
    missing_name,
    missing_value,
    shortened_name,
    small_change,
    unstated_limit,
)
from api.tools.factcheck.diagnosis import Difference, differences
from api.tools.factcheck.documents import Line, cues
from api.tools.factcheck.support import TIES, same_in_another_voice, stated
from api.tools.factcheck.terms import VALUES, of_kind, read, topic, wording

# How sure the model must be. It is overconfident of a sentence spliced from the source's own phrases, or
# made of words that it lacks. It is too shy of a long retelling, whose names and values code has found.
SURE = 0.9
_VERY_SURE = 0.96
_SURE_OF_A_RETELLING = 0.5
_SPLICED = 0.6  # of its pairs of words
_SPECIFICS = 2
_RETOLD_WORDS = 8
_FOLLOWS = 0.75  # of a claim, in one line: the claim then has to keep that line's limits
_NEAR = 0.5
_TRIED = 6
_SPANNED = 3  # lines that one copied sentence may have been cut into


class Verdict(NamedTuple):
    lines: list[Line]  # the main one first
    reason: str = ""  # empty if they support the claim
    found: str = ""
    chances: Chances | None = None


def repeats(search: Search, *, labelled: bool = False) -> list[Line]:
    """The line, or the run of lines, that the claim repeats. One that nothing limits is preferred."""
    found = [line for line in search.nearest if stated(line, search.claim, labelled=labelled)]
    if found:
        return [min(found, key=lambda line: (bool(line.caveat), line.quoted))]
    ours = wording(search.claim)
    for line in search.nearest[:_TRIED] or search.lines:
        if ours[: len(theirs := wording(line.terms))] == theirs and theirs:
            start = search.lines.index(line)
            following = [other for other in search.lines[start : start + 2 * _SPANNED] if not other.cell]
            for count in range(1, _SPANNED + 1):
                if ours == [word for other in following[:count] for word in wording(other.terms)]:
                    return following[:count]
    return []


def decide(search: Search, words: str, judge: Judge, *, labelled: bool = False) -> Verdict:
    found = repeats(search, labelled=labelled)
    premise = found or search.premise()
    if premise and search.share(premise[0]) >= _FOLLOWS and lost_speaker(search.claim, words, premise[0]):
        return Verdict(premise[:1], "speaker_dropped")
    if found:
        return Verdict(found[-1:], "limited_by_context") if found[-1].caveat else Verdict(found)
    shares = [search.share(*lines[:1]) for lines in (search.nearest, premise)]
    if shares[0] >= _FOLLOWS > shares[1] and search.nearest[0].caveat:
        return Verdict(search.nearest[:1], "limited_by_context")
    if veto := _veto(search, premise):
        return Verdict(premise, *veto)
    if judge.models is None:
        same = premise and same_in_another_voice(premise[0].terms, search.claim)
        return Verdict(premise[:1], "" if same else "not_stated")
    return _entailed(search, premise, words, judge)


def _entailed(search: Search, premise: list[Line], words: str, judge: Judge) -> Verdict:
    if len(premise) > 1 and search.share(premise[0]) >= _FOLLOWS:
        alone = search.with_antecedent(premise[:1])
        if len(alone) < len(premise) and judge(spoken(alone, search.claim), words).entailment >= _VERY_SURE:
            return Verdict(alone)
    if search.borrowed(premise) >= _SPLICED:
        read_lines, needed = premise, _VERY_SURE
    else:
        read_lines = search.widened(premise, words, judge)
        specific = (
            len(of_kind(search.claim, "name", *VALUES)) >= _SPECIFICS and len(search.wanted) >= _RETOLD_WORDS
        )
        needed = _SURE_OF_A_RETELLING if specific else SURE
        if search.share(*premise) < _NEAR:
            needed = _VERY_SURE
    if not read_lines:
        return Verdict([], "not_stated")
    chances = judge(spoken(read_lines, search.claim), words)
    if chances.entailment < needed:
        return Verdict(search.needed(read_lines), "not_stated", "", chances)
    # In other words than the claim's, code cannot tell what a limit governs. So the rest must suffice.
    limited = [
        line for line in read_lines if search.share(line) < _FOLLOWS and has_limit(search.claim, line.terms)
    ]
    rest = [line for line in read_lines if line not in limited]
    if limited and not (rest and judge(spoken(rest, search.claim), words).entailment >= needed):
        return Verdict(limited[:1], "condition_dropped", "", chances)
    return Verdict(search.needed(rest), "", "", chances)


def _veto(search: Search, premise: list[Line]) -> Veto | None:
    claim = search.claim
    known = frozenset().union(*(line.content for line in search.lines))
    initials = "".join(term.text[:1] for line in search.lines for term in of_kind(line.terms, "name"))
    if veto := missing_value(claim, premise, known) or missing_name(claim, known, initials):
        return veto
    if not premise:
        return None
    if veto := unstated_limit(claim, premise):
        return veto
    main, subject = premise[0], search.by_subject()[0]
    for difference in differences(claim, subject.terms):
        if difference.reason != "name_differs" and _otherwise_the_same(search, subject, difference):
            return Veto("not_stated", difference.found)
    if search.share(main) >= _NEAR and lost_qualifier(claim, main.terms):
        return Veto("qualifier_not_stated", "")
    if search.share(main) < _FOLLOWS:
        return None
    rules = (lost_limit, small_change, lost_passive, shortened_name)
    return next(filter(None, (rule(claim, main.terms) for rule in rules)), None)


def _otherwise_the_same(search: Search, line: Line, *found: Difference) -> bool:
    """Whether the line has every word of the claim, apart from the names in dispute."""
    disputed = topic(read(" ".join(one.found for one in found if one.reason == "name_differs")))
    about = topic(search.claim) - disputed - TIES
    return bool(about) and about <= line.content


def explain(
    search: Search, words: str, verdict: Verdict, judge: Judge
) -> tuple[Line | None, list[Difference]]:
    """The line that says otherwise, and how. To find no support is not to find such a line."""
    if not (nearest := search.by_subject()):
        return None, []
    if verdict.reason == "name_shortened":
        return verdict.lines[0], [Difference("NAMING_MISMATCH", verdict.reason, verdict.found)]
    line = nearest[0]
    found = differences(search.claim, line.terms)
    if found and _otherwise_the_same(search, line, *found):
        return line, found
    # In other words: the line must support the claim once its own values are put in.
    for line in dict.fromkeys([nearest[0], *verdict.lines[:2]]):
        found = [one for one in differences(search.claim, line.terms) if one.theirs and one.found in words]
        if found and (verdict.chances is None or verdict.chances.contradiction >= SURE):
            mended = words
            for one in found:
                mended = mended.replace(one.found, one.theirs)
            context = spoken(search.with_antecedent([line, *(set(verdict.lines[:2]) - {line})]), ())
            return line, found if judge(context, mended).entailment >= SURE else []
    line = nearest[0]
    new = topic(search.claim) - line.content
    close = len(new) <= 1 and len(topic(search.claim)) > len(new) and len(line.topic - search.wanted) <= 3
    # The model finds any two facts about one subject contradictory, so one word must have replaced another.
    close &= len(topic(search.claim)) > 2 or len(wording(search.claim)) == len(wording(line.terms))
    close &= cues(of_kind(search.claim, *VALUES)) <= line.content
    open_to_it = close and verdict.reason in ("not_stated", "condition_dropped")
    if open_to_it and judge(spoken([line], search.claim), words).contradiction >= SURE:
        return line, [Difference("ERROR", "opposite_stated", words)]
    return None, []
