"""Read a sentence as a row of terms. Only spacing and quotation marks are lost."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.amounts import AMOUNT, Amount, Note, amount_of

Kind = Literal[
    "amount", "date", "label", "name", "word", "qualifier", "link", "auxiliary", "article", "mark", "citation"
]
CONTENT: tuple[Kind, ...] = ("amount", "date", "label", "name", "word")


class Term(NamedTuple):
    kind: Kind
    key: str  # equal for two spellings of one thing; a date's is ISO, with "?" for a missing year
    text: str
    amount: Amount | None = None


Terms = tuple[Term, ...]

_MONTHS = "January February March April May June July August September October November December"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')}|(?:{'|'.join(_MONTH_NUMBERS)}|Sept)\b\.?)"
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_DATE = re.compile(
    r"(?P<iso>[0-9]{4}-[0-9]{2}-[0-9]{2})\b|(?P<numeric>[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{4})\b"
    rf"|(?:(?P<before>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})(?![a-z])"
    rf"(?(before)|(?: (?P<after>{_DAY})(?:st|nd|rd|th)?\b(?![,.][0-9]))?)(?:,? (?P<year>[12][0-9]{{3}})\b)?"
)
_PHRASES = sorted((phrase for phrase in words.QUALIFIERS if not phrase.isalpha()), key=len, reverse=True)
_PHRASE = "|".join(re.escape(phrase) + r"(?!\w)" * phrase[-1].isalpha() for phrase in _PHRASES)
_TOKEN = re.compile(
    rf"(?ai:{_PHRASE})"
    r"|\w+(?:(?:[-.:/'&]|(?<=[0-9]),(?=[0-9]))\w+)*|\S"
)
CITATION = re.compile(r"\[\^?([^\[\]\n]{1,200})\]")
_CONTRACTIONS = re.compile(r"\b(?:([Cc]an)(?:not|'t)|([Ww])on't|(\w{2,6})n't)\b")
_ADDING_UP = re.compile(r"\b(add|adds|added|adding|sum|sums) up to\b")  # this "up to" is no bound
_YEAR_CUES = frozenset(["in", "fiscal", "due", "since", "until", "before", "after", "year", "during", "fy"])
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "–": "-"})


def read(text: str, ids: Collection[str] | None = None) -> Terms:
    """`ids` is given for the text under check, whose brackets are citations."""
    text = _CONTRACTIONS.sub(_spelled_out, text.translate(_PLAIN)).rstrip(".!;: ")
    found = list(_scan(_ADDING_UP.sub(r"\1 to", text), ids))
    return tuple(_in_context(found, index) for index in range(len(found)))


def _spelled_out(match: re.Match[str]) -> str:
    return f"{match[1] or match[3] or match[2] + 'ill'} not"


def _scan(text: str, ids: Collection[str] | None) -> Iterator[Term]:
    position, first = 0, True
    while token := _TOKEN.search(text, position):
        start = token.start()
        if (match := CITATION.match(text, start)) and (cited := _cited(match, ids)) is not None:
            yield from (Term("citation", name, f"[{name}]") for name in cited)
        elif match := _DATE.match(text, start):
            yield Term("date", _date_key(match), match[0])
        elif match := AMOUNT.match(text, start):
            amount = amount_of(match)
            yield Term("amount", amount.key, match[0], amount)
        else:
            match = token
            if token[0] not in ('"', "'", "`"):
                yield _word(token[0], first)
        first = first and token[0] in "\"'`("
        position = match.end()


def _cited(match: re.Match[str], ids: Collection[str] | None) -> list[str] | None:
    """The ids in a bracket, or None if it is part of the sentence. A source's own footnotes are dropped."""
    attached = match.string[: match.start()][-1:].isalnum()
    if ids is None:
        return [] if match[1].isdigit() and not attached else None
    names = [name.strip() for name in re.split("[,;]", match[1])]
    looks_cited = not attached and all(re.fullmatch(r"[\w.-]+", name) for name in names)
    return names if looks_cited or all(name in ids for name in names) else None


def _date_key(match: re.Match[str]) -> str:
    if not match["month"]:
        return match[0]
    day = match["before"] or match["after"]
    return f"{match['year'] or '?'}-{_MONTH_NUMBERS[match['month'][:3]]:02}" + (
        f"-{int(day):02}" if day else ""
    )


def _word(text: str, first: bool) -> Term:
    lower = text.lower()
    if lower in words.QUALIFIERS:
        return Term("qualifier", words.QUALIFIERS[lower], text)
    if not text[0].isalnum() and text[0] != "_":
        return Term("mark" if text in ",;:()|—" else "word", text, text)
    if first or text == lower:
        if lower in words.ARTICLES:
            return Term("article", lower[:1], text)
        if lower in words.LINKS or lower in words.AUXILIARIES:
            return Term("link" if lower in words.LINKS else "auxiliary", lower, text)
    if text[1:] != lower[1:] or re.search("[0-9_]", text):
        return Term("name", text, text)
    return Term("word" if first or text == lower else "name", lower, text)


def _in_context(terms: list[Term], index: int) -> Term:
    term = terms[index]
    before = terms[index - 1] if index else Term("mark", "", "")
    after = terms[index + 1] if index + 1 < len(terms) else Term("mark", "", "")
    if term.kind == "amount" and re.fullmatch(r"[0-9.]+", term.text):
        counts = before.key in words.BE or (after.kind == "word" and after.key.endswith("s"))
        if re.fullmatch("(?:1[5-9]|2[01])[0-9]{2}", term.text) and (before.key in _YEAR_CUES or not counts):
            return Term("date", term.key, term.text)
        opens = index == 1 and before.kind == "word" and after.kind in ("word", "auxiliary")  # "Plant 2 is"
        if before.key in words.LABELS or (
            len(term.text) < 4 and (opens or (before.kind == "name" and not counts))
        ):
            return Term("label", term.text, term.text)
    if term.kind == "word" and not index and term.text[0].isupper() and after.kind == "name":
        return term._replace(kind="name")
    if term.key == "-" and before.kind in ("amount", "date") and after.kind in ("amount", "date"):
        return Term("link", "to", term.text)
    # "A supplier" is not "the supplier", nor "a few" "few".
    if (
        term.key == "a"
        and term.kind == "article"
        and (before.key in words.BE or after.key in ("few", "little"))
    ):
        return term._replace(kind="link")
    return term


def noted(terms: Terms, note: Note | None) -> Terms:
    """Give each bare number the scale and unit that a note declares."""
    if note is None:
        return terms
    found: list[Term] = []
    for index, term in enumerate(terms):
        following = keys(takewhile(lambda word: word.kind in ("word", "name"), terms[index + 1 : index + 3]))
        # "1,200 new staff" and "$2 per share" are not what the note is about.
        counts = note.noun not in following and any(map(_is_plural, following))
        priced = keys(terms[index + 1 : index + 2]) == ["per"]
        if term.amount is None or priced or (counts and not term.amount.unit):
            found.append(term)
            continue
        amount = note.applied(term.amount)
        found.append(
            Term(
                "amount",
                amount.key,
                term.text if amount == term.amount else f"{term.text} ({note.text})",
                amount,
            )
        )
        if not amount.unit and note.noun not in following:
            found += read(f"the {note.noun}")[1:]
    return tuple(found)


def _is_plural(word: str) -> bool:
    adding = word in words.LIGHT_VERBS or word in ("plus", "sums", "adds", "makes", "this")
    return not adding and (word.endswith("s") or word in ("people", "staff", "children", "men", "women"))


def of_kind(terms: Iterable[Term], *kinds: Kind) -> Terms:
    return tuple(term for term in terms if term.kind in kinds)


def without(terms: Iterable[Term], *kinds: Kind) -> Terms:
    return tuple(term for term in terms if term.kind not in kinds)


def keys(terms: Iterable[Term]) -> list[str]:
    return [term.key for term in terms]


def shown(terms: Iterable[Term]) -> str:
    return re.sub(r" (?=[,;:)])|(?<=\() ", "", " ".join(term.text for term in terms))


def stem(term: Term) -> str:
    """Rough, and used only to find passages and to refuse: never to verify."""
    if term.kind not in ("word", "name"):
        return term.key
    return _stem(term.key)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:'s|ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word.lower())


def topic(terms: Iterable[Term]) -> frozenset[str]:
    """What a sentence is about, without its values."""
    return frozenset(
        stem(term) for term in of_kind(terms, "word", "name") if term.key not in words.LIGHT_VERBS
    )
