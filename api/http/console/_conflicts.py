"""A conflict as the console shows it: its subject, its sides, and which quotes still stand."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import xxhash

from crawler.facts import index
from crawler.reading import lexicon
from crawler.reading.statement import Statement, read
from crawler.reading.tokens import tokens
from crawler.text.diff import WORD
from store import bodies, facts, snapshots
from store.database import Store

_STANCES = lexicon.NEGATORS | lexicon.MODALS.keys()


class Quote(NamedTuple):
    text: str
    url: str
    body_sha256: str  # of a stored body that holds it
    stands: bool  # in its page's latest version, which the fact index may not have read


class Side(NamedTuple):
    says: str
    quotes: list[tuple[Quote, list[tuple[str, bool]]]]  # each with its runs of words, at issue or not


class Conflict(NamedTuple):
    anchor: str
    subject: str
    note: str
    scope: dict[str, str]
    sides: list[Side]  # the largest first

    @property
    def stands(self) -> bool:
        return sum(any(quote.stands for quote, _ in side.quotes) for side in self.sides) > 1


def listing(store: Store) -> list[Conflict]:
    """Those that still stand come first."""
    with facts.one_index(store):
        found = [_conflict(store, entry) for entry in index.conflicts(store)]
    return sorted(found, key=lambda conflict: not conflict.stands)


def quoted_in(store: Store, brief: dict[str, Any]) -> list[Conflict]:
    shown = {item.get("quote") for claim in brief["claims"] for item in claim["evidence"]}
    return [c for c in listing(store) if any(q.text in shown for side in c.sides for q, _ in side.quotes)]


def sides(quotes: Sequence[Quote]) -> list[Side]:
    statements = [read(quote.text) for quote in quotes]
    positions, groups = _positions(statements)
    found = []
    for group in sorted(groups, key=len, reverse=True):
        marked = [(quotes[at], _marked(quotes[at].text, positions[at])) for at in group]
        says = min(([run for run, at_issue in runs if at_issue] for _, runs in marked), key=len)
        found.append(Side(", ".join(dict.fromkeys(says)), marked))
    return found


def _conflict(store: Store, entry: dict[str, Any]) -> Conflict:
    found = sides([_quote(store, side["quote"], side["url"]) for side in entry["sides"]])
    # The shortest statement of it, with what is at issue left blank.
    runs = min(
        (runs for side in found for _, runs in side.quotes),
        key=lambda runs: (len(runs) == 1, sum(len(run) for run, at_issue in runs if not at_issue)),
    )
    subject = "".join("…" if at_issue else run for run, at_issue in runs)
    anchor = "conflict-" + xxhash.xxh32_hexdigest(repr(entry["sides"]).encode())
    return Conflict(anchor, subject, entry.get("note", ""), entry["scope"] or {}, found)


def _quote(store: Store, text: str, url: str) -> Quote:
    now, indexed = snapshots.snapshot(store, url), facts.page(store, url)
    then = indexed.body_sha256 if indexed else ""
    if now and (now.body_sha256 == then or text in (bodies.body(store, now.body_sha256) or "")):
        return Quote(text, url, now.body_sha256, stands=True)
    return Quote(text, url, then, stands=False)


def _positions(statements: Sequence[Statement]) -> tuple[list[set[str]], list[list[int]]]:
    """The terms that each statement holds to, and which of them agree."""
    options = []
    kinds = [{value: shape.partition(" ")[0] for value, shape in s.values.items()} for s in statements]
    for shape in sorted(set.intersection(*(set(own.values()) for own in kinds))):
        options.append(_apart([{value for value in own if own[value] == shape} for own in kinds]))
    options.append(_apart([set(s.terms & lexicon.UNITS) for s in statements]))
    if parted := [(own, groups) for own, groups in options if all(own) and len(groups) > 1]:
        return min(parted, key=lambda option: len(option[1]))
    stances = [{token.term for token in s.tokens} & _STANCES for s in statements]
    alike: dict[frozenset[str], list[int]] = {}
    for at, stance in enumerate(stances):
        alike.setdefault(frozenset(lexicon.MODALS.get(word, "not") for word in stance), []).append(at)
    if len(alike) > 1:
        return stances, list(alike.values())
    # Nothing here tells who agrees, so each stands alone.
    return _apart([set(s.content) for s in statements])[0], [[at] for at in range(len(statements))]


def _apart(terms: Sequence[set[str]]) -> tuple[list[set[str]], list[list[int]]]:
    """Less what all have. Two that still share a term agree: a longer table row has further values."""
    common = set.intersection(*terms)
    own = [each - common for each in terms]
    groups: list[list[int]] = []
    for at, each in enumerate(own):
        if group := next((group for group in groups if own[group[0]] & each), None):
            group.append(at)
        else:
            groups.append([at])
    return own, groups


def _marked(text: str, position: set[str]) -> list[tuple[str, bool]]:
    spellings = {word for term in position for word in WORD.findall(term) if word[0].isalnum()}
    runs: list[tuple[str, bool]] = []
    for word in WORD.findall(text):
        at_issue = word.lower() in spellings or any(token.term in position for token in tokens(word))
        if at_issue and len(runs) > 1 and runs[-1][0] == " ":  # "MUST NOT" is one mark
            word = runs.pop()[0] + word
        if runs and runs[-1][1] == at_issue:
            word = runs.pop()[0] + word
        runs.append((word, at_issue))
    return runs
