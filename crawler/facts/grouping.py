"""Find, for every mention, the passages that confirm it and those that conflict with it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import combinations, islice

from crawler.facts.confirm import Confirmation, confirm, conflict
from crawler.facts.library import Library
from crawler.facts.mentions import Mention
from crawler.reading import lexicon, scope
from crawler.reading.same import objection_to

# Each mention meets a bounded number of others, which keeps the cost linear.
_PROBES = 4
_POSTINGS = 5000
_HITS = 400
_CANDIDATES = 25
_SECONDS_KEPT = 8


@dataclass
class Links:
    """By position in `Library.mentions`."""

    seconds: dict[int, list[tuple[int, Confirmation]]] = field(default_factory=dict)  # best first
    conflicts: dict[tuple[int, int], str] = field(default_factory=dict)
    disputes: dict[int, tuple[int, str]] = field(default_factory=dict)  # the rival that bars each mention


def link(library: Library) -> Links:
    found, links = library.mentions, Links()
    postings: dict[str, set[int]] = defaultdict(set)
    for index, mention in enumerate(found):
        for term in mention.statement.terms:
            if len(postings[term]) < _POSTINGS:
                postings[term].add(index)
    for index, claim in enumerate(found):
        if not claim.stands_alone:
            continue
        seconds = []
        for other in _candidates(claim, library, postings):
            second = found[other]
            verdict = confirm(
                claim, second, library.pages[claim.url].source, library.pages[second.url].source
            )
            if isinstance(verdict, Confirmation):
                if library.different(claim, second):
                    seconds.append((other, verdict))
            elif (
                second.stands_alone
                and (reason := conflict(claim, second))
                and library.different(claim, second)
            ):
                links.conflicts[min(index, other), max(index, other)] = reason
        if seconds:
            seconds.sort(key=lambda pair: _closeness(claim, found[pair[0]], pair[1]))
            links.seconds[index] = seconds[:_SECONDS_KEPT]
    _bar_disputed(found, links)
    # A row with a column for each version is shown whole, so every column must be confirmed.
    doubtful = {
        (m.url, m.offset) for i, m in enumerate(found) if i not in links.seconds or i in links.disputes
    }
    for index in [
        i for i in links.seconds if i not in links.disputes and (found[i].url, found[i].offset) in doubtful
    ]:
        del links.seconds[index]
    return links


def groups(library: Library, links: Links) -> Iterator[tuple[int, list[int], Confirmation]]:
    """Each confirmed fact once: its claim, and seconds that also agree with each other."""
    found = library.mentions
    listed: set[int] = set()
    headings: set[object] = set()
    for index in sorted(links.seconds, key=lambda index: (len(found[index].scope), len(found[index].text))):
        if index in listed or index in links.disputes:
            continue
        claim, (best, confirmation) = found[index], links.seconds[index][0]
        members = [best]
        for other, verdict in links.seconds[index][1:]:
            if verdict.tier == confirmation.tier and all(
                _agree(found[other], found[member]) for member in members
            ):
                members.append(other)
        heading = (claim.text, *scope.shown(confirmation.scope).items())
        if heading in headings or any(
            other in listed and found[other].text == claim.text for other, _ in links.seconds[index]
        ):
            listed.add(index)
            continue
        headings.add(heading)
        listed.update(
            [index], (m for m in members if any(back == index for back, _ in links.seconds.get(m, ())))
        )
        yield index, members, confirmation


def _candidates(claim: Mention, library: Library, postings: dict[str, set[int]]) -> list[int]:
    """The mentions in other documents that share most of the claim's terms, found by its rarest ones."""
    content = claim.statement.content
    shared = sorted((len(postings[term]), term) for term in content if len(postings[term]) > 1)
    probes = [postings[term] for _, term in shared[:_PROBES]]
    hits = set().union(*(a & b for a, b in combinations(probes, 2)))
    document = library.pages[claim.url].document
    enough = len(content) / 2
    scored = []
    for index in nsmallest(_HITS, hits) if len(hits) > _HITS else hits:
        other = library.mentions[index]
        common = len(content & other.statement.terms)
        if common >= enough and library.pages[other.url].document != document:
            scored.append((-common, len(other.text), index))
    ranked = (index for *_, index in sorted(scored))
    return list(
        islice((i for i in ranked if scope.may_meet(claim.scope, library.mentions[i].scope)), _CANDIDATES)
    )


def _closeness(claim: Mention, second: Mention, confirmation: Confirmation) -> tuple[object, ...]:
    narrowing = len(confirmation.scope.keys() - claim.scope.keys() - {"version"})
    unsaid = len(claim.statement.content - second.statement.terms)
    return confirmation.tier != "official", narrowing, unsaid, not second.stands_alone, len(second.text)


def _agree(a: Mention, b: Mention) -> bool:
    """Two seconds of one claim may still differ from each other."""
    x, y = a.statement, b.statement
    return scope.shared(a.scope, b.scope) is not None and not (objection_to(x, y) and objection_to(y, x))


def _bar_disputed(found: list[Mention], links: Links) -> None:
    """Both sides of a conflict are barred, and so is each claim that repeats the disputed part of one."""
    for (a, b), reason in links.conflicts.items():
        links.disputes.setdefault(a, (b, reason))
        links.disputes.setdefault(b, (a, reason))
    direct = dict(links.disputes)
    for index, seconds in links.seconds.items():
        for other, _ in seconds:
            for disputed, repeater in ((other, index), (index, other)):
                if disputed in direct:
                    rival = found[direct[disputed][0]].statement
                    at_issue = found[disputed].statement.content - rival.terms
                    at_issue &= found[disputed].statement.values.keys() | lexicon.UNITS
                    if not at_issue or at_issue & found[repeater].statement.content:
                        links.disputes.setdefault(repeater, direct[disputed])
