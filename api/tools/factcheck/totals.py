"""Read "A of 1 and B of 2 total 3" as its parts and its total."""

from typing import NamedTuple

from api.tools.factcheck.claims import Clause, cited_clauses, clause
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, topic, without
from crawler.reading import lexicon

_SUMMING = lexicon.terms("total totalled sum add amount come came make made equal combine give") | {"="}
_AROUND_SUMMING = lexicon.words("for to a of in is are was were , which and") | lexicon.terms("together all")
_AFTER_TOTAL = lexicon.terms("in total combined together")
_LISTING = lexicon.terms("comprising consisting namely : (")
_OPENING = lexicon.terms("together combined , the sum total of")
_JOINS = frozenset([",", "and", "plus", "+", ";"])
_IS = Term("auxiliary", "is", "is")


class Sum(NamedTuple):
    parts: list[Clause]  # each with one amount
    total: Term
    label: Clause | None  # "Total debt was 3": only a source can say that the parts are all of the debt


def read_sum(terms: Terms) -> Sum | None:
    amounts = [index for index, term in enumerate(terms) if term.amount]
    if len(amounts) < 3:
        return None
    cited = clause(terms[amounts[-1] :]).cited
    start = amounts[-1]
    while start and terms[start - 1].key in _SUMMING | _AROUND_SUMMING:
        start -= 1
    ending = set(keys(without(terms[amounts[-1] + 1 :], "citation")))
    counted = {term.key for index in amounts[:-1] for term in terms[index + 1 : index + 2]}
    if _SUMMING.intersection(keys(terms[start:])) and ending <= counted | _AFTER_TOTAL:
        opening = terms[:start]
        while opening and opening[0].key in _OPENING:
            opening = opening[1:]
        parts = _parts(opening, cited)
        return Sum(parts, terms[amounts[-1]], None) if parts else None
    listing = next((index for index in range(*amounts[:2]) if terms[index].key in _LISTING), None)
    if listing is None or lexicon.term_of("including") in keys(terms):
        return None
    rest = tuple(term for term in terms[listing + 1 :] if term.key != ")")
    parts = _parts(rest[1:] if keys(rest[:1]) == ["of"] else rest, ())
    label = clause(terms[:listing], clause(terms).cited)
    described = topic(label.terms) - {"sum", "combin"} or of_kind(label.terms, "qualifier", "date", "label")
    return Sum(parts, terms[amounts[0]], label if described else None) if parts else None


def _parts(terms: Terms, cited: tuple[str, ...]) -> list[Clause]:
    parts: list[list[Term]] = [[]]
    for term in terms:
        if term.key in _JOINS and of_kind(parts[-1], "amount"):
            parts.append([])
        elif parts[-1] or term.key not in _JOINS:
            parts[-1].append(term)
    if len(parts) < 2 or any(len(of_kind(part, "amount")) != 1 for part in parts):
        return []
    return [part._replace(cited=part.cited or cited) for part in cited_clauses([*map(tuple, parts)])]


def as_entry(part: Terms) -> Terms:
    """ "The balance of 5", "the balance (5)" and "5 in fees" as "label is value"."""
    if lexicon.COPULAS.intersection(keys(part)):
        return part
    part = tuple(term for term in without(part, "article") if term.key not in "()")
    at = next(index for index, term in enumerate(part) if term.amount)
    label, rest = part[:at], part[at + 1 :]
    if not label:
        return (*rest, _IS, part[at])
    if label[-1].kind == "word" and label[-1].text.endswith("ed"):
        return part
    return (*(label[:-1] if label[-1].key in ("of", "at") else label), _IS, part[at], *rest)
