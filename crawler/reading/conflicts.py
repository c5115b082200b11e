"""When two passages are one fact but for a value, a negation or a MUST."""

import re

from crawler.reading import lexicon
from crawler.reading.same import objection_to
from crawler.reading.statement import Statement, read

PLACES = lexicon.terms("body header query cookie")
_PLACE = re.compile(r"(?i) in (?:the|an?) (?:[\w-]+ ){0,2}?(body|header|query string|cookie)\W*$")


def misplacement(a: Statement, b: Statement) -> str | None:
    """Whether two statements are one fact but for the part of a message that they put something in."""
    ours, theirs = _PLACE.search(a.text), _PLACE.search(b.text)
    if not (ours and theirs) or ours[1].lower() == theirs[1].lower():
        return None
    x, y = read(a.text[: ours.start()]), read(b.text[: theirs.start()])
    is_one = len(x.content & y.content) > 2 and not (objection_to(x, y) and objection_to(y, x))
    return "they put it in different parts of the message" if is_one else None


def disagreement(a: Statement, b: Statement) -> str | None:
    """How two statements that are otherwise one fact contradict each other, if they do."""
    shapes = [
        {shape.partition(" ")[0] for value, shape in one.values.items() if value not in other.terms}
        for one, other in ((a, b), (b, a))
    ]
    if (
        a.values
        and a.content ^ b.content <= lexicon.UNITS
        and a.content - b.content
        and b.content - a.content
    ):
        shapes = [{"number"}, {"number"}]
    rivals = shapes[0] & shapes[1] - {"version", "url"}
    if len(rivals) == 1 and not _are_names(a, b):
        [blind_to], difference = rivals, "they give different values"
    elif a.content == b.content and _stance_of(a) != _stance_of(b):
        blind_to, difference = "stance", "they differ in negation or in MUST, SHOULD or MAY"
    else:
        return None
    x, y = sorted((read(a.text, blind_to), read(b.text, blind_to)), key=lambda masked: len(masked.content))
    common = len(x.content & y.content - {"?"})
    # A longer row has more columns, but its other numbers are other things.
    is_whole = 3 * len(x.content) >= 2 * len(y.content) or (x.key and y.key and blind_to.endswith(":"))
    if blind_to == "standard":  # one thing can follow several
        is_whole = x.content == y.content
    if common < min(2, len(y.content) - 1) or not common or not is_whole:
        return None
    return None if objection_to(x, y) and objection_to(y, x) else difference


def _are_names(a: Statement, b: Statement) -> bool:
    """Two fields with one description, or two headers with one property, are two things, not two opinions."""
    return _opens_with_own_name(a, b) and _opens_with_own_name(b, a)


def _opens_with_own_name(statement: Statement, other: Statement) -> bool:
    name, *rest = (token for token in statement.tokens if token.term not in lexicon.DETERMINERS)
    if name.shape not in ("field", "code", "header", "path") or name.term in other.terms:
        return False
    # "X carries the receipt" claims a role that only one name can have. "X is encoded" does not.
    is_property = any(token.term in lexicon.COPULAS or token.term in lexicon.MODALS for token in rest[:2])
    return is_property or name.shape in ("field", "code")


def _stance_of(statement: Statement) -> tuple[int, set[str]]:
    return sum(c.negations for c in statement.clauses), {c.modal for c in statement.clauses} - {"", "must"}
