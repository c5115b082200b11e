"""What else a sentence says outright, as far as code alone can tell."""

from api.tools.factcheck.terms import Terms, keys, of_kind, without
from crawler._moved import retired
from crawler.reading import lexicon
from crawler.reading._qualifiers import CONDITIONS

MAX_TERMS = 60  # a longer sentence has no other reading

__getattr__ = retired("clauses")


def limited(terms: Terms) -> bool:
    return any(term.key in CONDITIONS or term.key == "not" for term in of_kind(terms, "qualifier"))


def upright(terms: Terms) -> Terms:
    """Move an opening phrase ("On 3 March,") to the end, unless it would mean something else there."""
    if keys(terms).count(",") != 1 or not (
        terms[0].key in lexicon.PREPOSITIONS or terms[0].key in CONDITIONS
    ):
        return terms
    comma = keys(terms).index(",")
    main = terms[comma + 1 :]
    if not main or _is_open(main) or {"that", "which", "who", "and"}.intersection(keys(main)):
        return terms
    return (*main, *terms[:comma])


def _is_open(terms: Terms) -> bool:
    """After "repaid the loan due" or "issued notes maturing", a date is not the sentence's."""
    return terms[-1].text.endswith(("due", "ing", "ed"))


def readings(terms: Terms) -> list[Terms]:
    """The sentence itself first. An event still happened if its day is left out."""
    if not 3 < len(terms) <= MAX_TERMS:
        return [terms]
    found = [terms, upright(terms)]
    *event, link, date = found[-1]
    plain = not of_kind(terms, "qualifier", "auxiliary") and not _is_open(tuple(event))
    if plain and link.key == "on" and date.kind == "date":
        found.append(without(event, "citation"))
    return list(dict.fromkeys(found))
