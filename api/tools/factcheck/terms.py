"""A sentence as a row of terms: its citations, values and qualifiers, and the reader's tokens."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from crawler.reading import lexicon
from crawler.reading._amounts import AMOUNT, Amount, Note, amount_of
from crawler.reading._dates import clock_at, date_at
from crawler.reading._qualifiers import BOUNDS, HEDGES, qualifier_at
from crawler.reading.tokens import tokens

# A label is a number that counts nothing: "Ward 4", or a time of day.
Kind = Literal[
    "amount", "date", "label", "name", "word", "qualifier", "link", "auxiliary", "article", "mark", "citation"
]
VALUES: tuple[Kind, ...] = ("amount", "date", "label")
CONTENT: tuple[Kind, ...] = (*VALUES, "name", "word")


class Term(NamedTuple):
    kind: Kind
    key: str  # equal for two spellings of one thing; a date's is ISO, with "?" for a missing year
    text: str  # empty for the later parts of a compound word
    amount: Amount | None = None


Terms = tuple[Term, ...]

CITATION = re.compile(r"\[\^?([^\[\]\n]{1,200})\]")
_PIECE = re.compile(r"""\w+(?:(?:[-.:/'&]|(?<=[0-9]),(?=[0-9]))\w+)*|[^\s"'`]""")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "–": "-"})
_RESPELLED = {
    re.compile(r"\b([Cc]an)(?:not|'t)\b"): r"\1 not",
    re.compile(r"\b([Ww])on't\b"): r"\1ill not",
    re.compile(r"(?<=\w)n't\b"): " not",
    re.compile(r"\b(add|adds|added|adding|sum|sums) up to\b"): r"\1 to",  # this "up to" is no bound
    # Text from PDFs and corpora has stray spaces: "$ 5, 000".
    re.compile(r"(?<=[$€£¥]) (?=[0-9])|(?<=[0-9],) (?=0[0-9]{2}\b)|(?<=[0-9]) (?=%)"): "",
    re.compile(r"((?:^|[$€£]|\b[a-z]+ )[0-9]{1,2},) ([0-9]{3})\b"): r"\1\2",
}
_NOTHING = Term("mark", "", "")
_HAVING = lexicon.words("has have had having")


def read(text: str, ids: Collection[str] | None = None) -> Terms:
    """`ids` is given for the text under check, whose brackets are citations."""
    text = text.translate(_PLAIN).rstrip(".!;: ")
    for pattern, spelling in _RESPELLED.items():
        text = pattern.sub(spelling, text)
    found = [_NOTHING, *_scan(text, ids), _NOTHING]
    return tuple(_in_context(*found[index : index + 3]) for index in range(len(found) - 2))


def _scan(text: str, ids: Collection[str] | None) -> Iterator[Term]:
    end, first = 0, True
    while piece := _PIECE.search(text, end):
        start, end = piece.span()
        if (match := CITATION.match(text, start)) and (cited := _cited(match, ids)) is not None:
            yield from (Term("citation", name, f"[{name}]") for name in cited)
            end = match.end()
        elif found := date_at(text, start):
            yield Term("date", found[0], text[start : (end := found[1])])
        elif found := clock_at(text, start):
            yield Term("label", found[0], text[start : (end := found[1])])
        elif (match := AMOUNT.match(text, start)) and match[0].lower() != "one":
            amount, end = amount_of(match), match.end()
            yield Term("amount", amount.key, match[0], amount)
        elif (found := qualifier_at(text, start)) and (found[0] not in BOUNDS or _is_value(text, found[1])):
            yield Term("qualifier", found[0], text[start : (end := found[1])])
        else:
            yield from _words(piece[0], first)
        first = first and piece[0] == "("


def _is_value(text: str, start: int) -> bool:
    start += text.startswith(" ", start)
    return bool(date_at(text, start) or AMOUNT.match(text, start))


def _cited(match: re.Match[str], ids: Collection[str] | None) -> list[str] | None:
    """The ids in a bracket, or None if it is part of the sentence. A source's own footnotes are dropped."""
    attached = match.string[: match.start()][-1:].isalnum()
    if ids is None:
        return [] if match[1].isdigit() and not attached else None
    names = [name.strip() for name in re.split("[,;]", match[1])]
    if all(name in ids for name in names):
        return names
    # "[sic]" and "said [Smith] was" are prose. An id that was not given has a digit, or ends its clause.
    if match[1][0].isupper() and any(other in ids for other in CITATION.findall(match.string)):
        return None  # an editor's insertion; if no source has the name, the claim fails for that
    closes = re.match(r"[.,;]|$| ?\[", match.string[match.end() :]) or re.search("[0-9]", match[1])
    return (
        names if closes and not attached and all(re.fullmatch(r"[\w.-]+", name) for name in names) else None
    )


@lru_cache(maxsize=50_000)
def _words(piece: str, first: bool) -> Terms:
    lower = piece.lower()
    if len(piece) == 1 and not piece.isalnum():
        return (Term("mark" if piece in ",.;:!?()[]|—-*_" else "word", piece, piece),)
    if piece[1:] == lower[1:] or len(piece) > 3:  # but "US" and "WHO" are names
        if lower in lexicon.DETERMINERS:
            return (Term("article", lower, piece),)
        if lower in lexicon.COPULAS or lower in _HAVING:
            return (Term("auxiliary", lower, piece),)
        if lower in lexicon.FUNCTION_WORDS or lower in lexicon.CONDITIONS:
            return (Term("link", lower, piece),)
    named = piece[1:] != lower[1:] or (not first and piece != lower) or any(map(str.isdigit, piece))
    stems = [token.term for token in tokens(lower) if token.kind != "mark"] or [lower]
    kind: Kind = "name" if named else "word"
    return tuple(Term(kind, key, "" if index else piece) for index, key in enumerate(stems))


def _in_context(before: Term, term: Term, after: Term) -> Term:
    if term.kind == "amount" and re.fullmatch(r"[0-9.]+", term.text):
        if re.fullmatch("(?:1[0-9]|2[01])[0-9]{2}", term.text) and before.key not in lexicon.COPULAS:
            return Term("date", term.key, term.text)
        titled = before.kind in ("name", "word") and before.text[:1].isupper()
        if titled and len(term.text) < 4 and (before.kind == "name" or after.kind != "mark"):
            return Term("label", term.key, term.text)
    if term.kind == "word" and term.text[:1].isupper() and after.kind == "name" and after.text[:1].isupper():
        return term._replace(kind="name")
    if term.key == "-" and before.kind in VALUES and after.kind in VALUES:
        return Term("link", "to", term.text)
    return term


def noted(terms: Terms, note: Note | None) -> Terms:
    """Give each bare number the scale and unit that a note declares."""
    if note is None:
        return terms
    found = list(terms)
    for index, term in enumerate(terms):
        following = [word.text.lower() for word in _leading_words(terms[index + 1 : index + 3])]
        # "1,200 new staff" and "$2 per share" are not what the note is about.
        counts = note.noun not in following and any(map(_is_plural, following))
        priced = keys(terms[index + 1 : index + 2]) == ["per"]
        if term.amount and not priced and (term.amount.unit or not counts):
            amount = note.applied(term.amount)
            found[index] = Term("amount", amount.key, term.text, amount)
    return tuple(found)


def _leading_words(terms: Terms) -> Iterator[Term]:
    for term in terms:
        if term.kind not in ("word", "name"):
            return
        yield term


def _is_plural(word: str) -> bool:
    adding = word in ("totals", "equals", "plus", "sums", "adds", "makes", "comes")
    return not adding and (word.endswith("s") or word in ("people", "staff", "children", "men", "women"))


def of_kind(terms: Iterable[Term], *kinds: Kind) -> Terms:
    return tuple(term for term in terms if term.kind in kinds)


def without(terms: Iterable[Term], *kinds: Kind) -> Terms:
    return tuple(term for term in terms if term.kind not in kinds)


def keys(terms: Iterable[Term]) -> list[str]:
    return [term.key for term in terms]


def shown(terms: Iterable[Term]) -> str:
    return re.sub(r" (?=[,;:)])|(?<=\() ", "", " ".join(term.text for term in terms if term.text))


def wording(terms: Iterable[Term]) -> list[str]:
    """The words as written, without case or punctuation, and with one spelling for each value."""
    found = []
    for term in terms:
        if term.kind in VALUES or (term.kind == "qualifier" and term.key not in HEDGES):
            found.append(term.key)
        elif term.kind != "mark" or term.key == "?":
            found += re.findall(r"[^-']+", term.key if term.kind == "link" else term.text.lower())
    return found


def stem(term: Term) -> str:
    """The start of a word's stem, which "employs" and "employees" share. It finds passages, and no more."""
    return term.key[:6] if term.kind in ("word", "name") and term.key.isalpha() else term.key


def topic(terms: Iterable[Term]) -> frozenset[str]:
    """What a sentence is about, without its values."""
    return frozenset(map(stem, of_kind(terms, "word", "name")))
