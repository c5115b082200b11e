"""Build the fact index from the current pages, and list what it holds."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import xxhash

from crawler.facts import _blame
from crawler.facts.grouping import Links, groups, link
from crawler.facts.library import Library
from crawler.facts.mentions import Mention
from crawler.pages.settings import Source, source_of
from crawler.reading import scope
from crawler.text.model import Text
from store import changes, facts, snapshots
from store.database import Store
from store.facts import Fact, IndexedPage, MentionRow, Tables

# Raise this whenever the same pages could give another index.
RULES_VERSION = "1"
WORD = re.compile(r"[A-Za-z]\w*(?:-\w+)*")


def rebuild(store: Store, sources: Sequence[Source]) -> bool:
    """False if the index already matches the pages, the sources and the rules."""
    with facts.one_index(store):
        current = {snapshot.url: snapshot for snapshot in snapshots.current(store)}
        newest_change = changes.newest_id(store)
    versions = [(url, snapshot.version_id) for url, snapshot in current.items()]
    described = [source.model_dump(mode="json", exclude={"token"}) for source in sources]
    inputs = json.dumps([RULES_VERSION, versions, newest_change, described])
    fingerprint = xxhash.xxh3_128_hexdigest(inputs.encode())
    if fingerprint == facts.fingerprint(store):
        return False

    @lru_cache(maxsize=16)
    def text_of(url: str) -> Text:
        return Text.restore(*snapshots.text_parts(store, current[url].version_id))

    listed = [(url, source) for url in current if (source := source_of(url, sources))]
    library = Library(listed, text_of, sources)
    tables = tabulate(library)
    tables.fact_pages = [
        IndexedPage(
            url, current[url].version_id, current[url].body_sha256, " ".join(library.originals.get(url, ()))
        )
        for url, _ in listed
    ]
    with _blame.recording(store, newest_change):
        facts.swap(store, fingerprint, tables)
    return True


def listing(store: Store) -> list[dict[str, Any]]:
    """The confirmed facts, then each side of each conflict."""
    found = [_as_json(fact) for fact in facts.listed(store, "confirmed")]
    for fact in facts.listed(store, "conflict"):
        found += [_as_json(fact._replace(text=side["quote"], quotes=[side])) for side in fact.quotes]
    return found


def conflicts(store: Store) -> list[dict[str, Any]]:
    return [
        {**_as_json(fact), "subject": fact.text, "sides": fact.quotes}
        for fact in facts.listed(store, "conflict")
    ]


def summary(store: Store) -> dict[str, int]:
    counts = facts.counts(store)
    confirmed, disputed = counts.get("confirmed", 0), counts.get("conflict", 0)
    return {"facts": confirmed + disputed, "confirmed": confirmed, "conflicts": disputed}


def impact(store: Store, url: str, old_sha256: str | None, new_sha256: str | None) -> dict[str, list[str]]:
    """The facts made, broken or put in conflict by the newest change that left a page with this body."""
    change_id = None if old_sha256 == new_sha256 else changes.leading_to(store, url, new_sha256 or "")
    found = changes.events(store, [change_id] if change_id else [])
    return {name: [e.text for e in found if e.effect == name] for name in ("made", "broke", "conflicted")}


def tabulate(library: Library) -> Tables:
    found, links, tables = library.mentions, link(library), Tables()
    uses: Counter[str] = Counter()
    documents: dict[str, set[str]] = defaultdict(set)
    spellings: Counter[str] = Counter()
    for index, mention in enumerate(found):
        own = mention.statement.terms
        tables.mentions.append(
            MentionRow(index, mention.url, mention.text, _json(mention.scope), _reading(mention))
        )
        pooled = own.union(*(found[other].statement.terms for other, _ in links.seconds.get(index, ())))
        columns = (" ".join(pooled), "") if index in links.seconds else ("", " ".join(own))
        tables.search.append((index, *columns, " ".join(mention.context | mention.nearby)))
        uses.update(own)
        spellings.update(WORD.findall(mention.text))
        for term in own.union(
            mention.context, (f"scope:{value}" for value in mention.scope.get("version", ()))
        ):
            documents[term].add(library.pages[mention.url].document)
    tables.fact_terms = [(term, uses[term], len(among)) for term, among in documents.items()]
    tables.fact_words = list(
        {w.lower(): (w.lower(), w, n) for w, n in reversed(spellings.most_common())}.values()
    )
    for index, seconds in links.seconds.items():
        tables.confirmations += [(index, other, tier, _json(where)) for other, (tier, where) in seconds]
    tables.disputes = [(index, rival, reason) for index, (rival, reason) in links.disputes.items()]
    for index, members, (tier, where) in sorted(groups(library, links)):
        quotes = [_quote(found[member]) for member in (index, *members)]
        tables.facts.append(Fact("confirmed", found[index].text, tier, scope.shown(where), quotes))
    tables.facts += _conflicts(found, links)
    return tables


def _conflicts(found: list[Mention], links: Links) -> list[Fact]:
    """One for each pair of values at issue, with every passage that takes a side."""
    merged: dict[frozenset[str], Fact] = {}
    for (a, b), reason in sorted(links.conflicts.items()):
        first, second = found[a].statement, found[b].statement
        ours, theirs = (
            {v: shape for v, shape in x.values.items() if v not in y.terms}
            for x, y in ((first, second), (second, first))
        )
        shapes = set(ours.values()) & set(theirs.values())
        key = frozenset(value for value, shape in (ours | theirs).items() if shape in shapes)
        if all(map(str.isdigit, key)):  # bare numbers do not tell one subject from another
            key |= first.content & second.content
        where = scope.shown({**found[a].scope, **found[b].scope})
        fact = merged.setdefault(key, Fact("conflict", found[a].text, None, where, [], reason))
        fact.quotes.extend(
            quote for quote in (_quote(found[a]), _quote(found[b])) if quote not in fact.quotes
        )
    return list(merged.values())


def _reading(mention: Mention) -> str:
    statement = mention.statement
    sets = (
        statement.terms,
        statement.content,
        statement.agent,
        statement.key,
        mention.context,
        mention.nearby,
        mention.mechanisms,
        statement.line,
    )
    return json.dumps(
        [*(" ".join(terms) for terms in sets), statement.values, mention.stands_alone, mention.offset]
    )


def _json(where: scope.Scope) -> str:
    return json.dumps(scope.shown(where))


def _quote(mention: Mention) -> dict[str, str]:
    return {"quote": mention.text, "url": mention.url}


def _as_json(fact: Fact) -> dict[str, Any]:
    status = "confirmed" if fact.status == "confirmed" else "unconfirmed"
    note = {"note": f"Documents conflict: {fact.reason}."} if fact.reason else {}
    return {
        "text": fact.text,
        "status": status,
        "tier": fact.tier,
        "scope": fact.scope,
        "quotes": fact.quotes,
        **note,
    }
