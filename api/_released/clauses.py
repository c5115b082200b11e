"""Verbs and clauses, which the first fact-checker found by their form. A model now reads them."""

from api._released import vocabulary as words
from api.tools.factcheck.readings import limited
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, without

MAX_READINGS = 16
_SUBORDINATE = frozenset(["that", "which", "who", "whose", "whom", "because", "so", "than"])
_NEW_CLAUSE = _SUBORDINATE | words.OPENERS | {"and", "but", "whereas", ",", ";", ":"}
_SETTINGS = frozenset(["in", "on", "at", "for", "during", "among", "across", "with", "from", "by", "per"])


def _unstemmed(terms: Terms) -> Terms:
    return tuple(term._replace(key=term.text.lower()) if term.kind == "word" else term for term in terms)


def verbs(terms: Terms) -> list[int]:
    """Where each finite verb seems to stand. A chain such as "must not be sold" counts once."""
    terms = _unstemmed(terms)
    found: list[int] = []
    chained, awaited = False, True  # awaited: this clause has had no verb yet
    for index, term in enumerate(terms):
        helper = term.kind == "auxiliary" or term.key in words.MODALS
        if not chained and index and (helper or _looks_finite(terms, index, awaited)):
            found.append(index)
            awaited = False
        awaited = awaited or term.key in _NEW_CLAUSE
        chained = helper or (chained and (term.kind == "qualifier" or term.key.endswith("ly")))
    return found


def _looks_finite(terms: Terms, index: int, awaited: bool) -> bool:
    term, before, after = terms[index], terms[index - 1], terms[index + 1 : index + 3]
    if term.kind != "word" or before.kind == "article" or (before.kind == "link" and before.key != "and"):
        return False
    if _is_past(term):
        # In "sold 12 refurbished trams", the second such word only describes.
        in_noun = of_kind(terms[max(index - 2, 0) : index], "amount", "link", "article") or "-" in term.key
        return awaited or not (in_noun and of_kind(after[:1], "word", "name"))
    if not after or not awaited or before.kind == "amount" or not term.key.endswith("s") or "'" in term.key:
        return False
    dated = after[0].key == "on" and after[-1].kind == "date"
    return dated or after[0].kind in ("article", "amount", "name") or after[0].key in words.BOUNDS


def _is_past(term: Term) -> bool:
    return term.key in words.IRREGULAR_PAST or (term.key.endswith("ed") and not term.key.endswith("eed"))


def in_the_past(terms: Terms) -> bool:
    terms = _unstemmed(terms)
    for index in verbs(terms)[:1]:
        verb, rest = terms[index], terms[index + 1 : index + 2]
        if verb.key in ("has", "have"):
            return any(_is_past(term) or term.key == "been" for term in rest)
        return verb.key in ("was", "were", "had", "did") or _is_past(verb)
    return False


def clauses(terms: Terms) -> list[Terms]:
    """The two statements that "and" or a semicolon joins, where each stands without the other."""
    if not terms or terms[0].kind in ("link", "qualifier") or _SUBORDINATE.intersection(keys(terms)):
        return []
    if any(term.key in words.LIMITERS for term in _unstemmed(terms)):
        return []
    for index, term in enumerate(terms):
        if term.key not in ("and", ";"):
            continue
        left, right = _trimmed(terms[:index]), _trimmed(terms[index + 1 :])
        found = verbs(left)
        if len(found) != 1 or not right or ":" in keys(left) or _reaches_back(left, right):
            continue
        if 1 in verbs((term, *right)) or verbs(terms).count(index + 1):
            # "Was arrested and charged" shares more than its subject.
            if limited(left) or (left[found[0]].kind != "word" and _is_past(_unstemmed(right)[0])):
                continue
            return [left, (*without(left[: found[0]], "citation"), *right)]
        if verbs(right):
            return [left, right]
    return []


def _reaches_back(left: Terms, right: Terms) -> bool:
    """In "A was 5 and B was 6 in 2024", the year may belong to both."""
    cited = bool(of_kind(left, "citation"))
    scopes = _SETTINGS | words.OPENERS
    return not cited and bool(scopes.intersection(keys(right[-4:]))) and not scopes.intersection(keys(left))


def _trimmed(terms: Terms) -> Terms:
    while terms and terms[-1].key == ",":
        terms = terms[:-1]
    return terms[1:] if terms and terms[0].key == "and" else terms
