"""A mention as the store keeps it."""

import json
from typing import NamedTuple

from crawler.facts.mentions import Mention
from crawler.reading import scope
from crawler.reading.statement import read
from crawler.text.model import BlockKind
from store.facts import MentionRow


class Reading(NamedTuple):
    """Sets of terms have spaces between. The store's search reads these by position, so add at the end."""

    terms: str
    content: str
    agent: str
    key: str
    context: str
    nearby: str
    mechanisms: str
    line: str
    values: dict[str, str]
    stands_alone: bool
    offset: int
    wording: str = ""  # one version's part of a row; else it is the passage
    premise: str = ""
    columns: str = ""
    subjects: str = ""
    headings: tuple[str, ...] = ()
    lead: str = ""
    kind: BlockKind = "paragraph"


def row_of(id: int, mention: Mention) -> MentionRow:
    statement = mention.statement
    sets = (
        statement.terms,
        statement.content,
        statement.agent,
        statement.key,
        mention.context,
        mention.nearby,
    )
    reading = [
        *(" ".join(sorted(terms)) for terms in (*sets, mention.mechanisms)),
        " ".join(statement.line),
        statement.values,
        mention.stands_alone,
        mention.offset,
        "" if statement.text == mention.text else statement.text,
        *(" ".join(sorted(terms)) for terms in (mention.premise, mention.columns, mention.subjects)),
        mention.headings,
        mention.lead,
        mention.kind,
    ]
    compact = json.dumps(reading, ensure_ascii=False, separators=(",", ":"))
    return MentionRow(id, mention.url, mention.text, json.dumps(scope.shown(mention.scope)), compact)


def reading_of(row: MentionRow) -> Reading:
    return Reading(*json.loads(row.reading))


def identity(row: MentionRow) -> str:
    """The same for a mention that has only moved within its page."""
    return json.dumps([row.text, row.scope, reading_of(row)._replace(offset=0)])


def mention_of(row: MentionRow) -> Mention:
    reading = reading_of(row)
    sets = ("context", "nearby", "premise", "columns", "mechanisms", "subjects")
    context, nearby, premise, columns, mechanisms, subjects = (
        frozenset(getattr(reading, name).split()) for name in sets
    )
    return Mention(
        url=row.url,
        text=row.text,
        offset=reading.offset,
        statement=read(reading.wording or row.text),
        scope=scope.parse(json.loads(row.scope)),
        context=context,
        nearby=nearby,
        premise=premise,
        columns=columns,
        mechanisms=mechanisms,
        subjects=subjects,
        stands_alone=reading.stands_alone,
        headings=tuple(reading.headings),
        lead=reading.lead,
        kind=reading.kind,
    )
