"""Read a passage as a statement: its terms, and the negation, force, conditions and roles around them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from crawler.reading import lexicon
from crawler.reading.lexicon import terms, words
from crawler.reading.tokens import Token, tokens

_ROW_TYPE = re.compile(r"(?:string|number|integer|object|boolean|array|any)(?:\[\])?", re.IGNORECASE)
_ROW_NEED = {"required": "required", "optional": "optional"}
_NOTE = re.compile(
    r"(?:\[!\w+\] )?(?:(?:[\w ]{0,20}\b(?:note|logic)|note on [\w ]{1,30}|important|warning|tip|requirement"
    r"|mechanism|implementation|scope|purpose|A): )?",
    re.IGNORECASE,
)
_LABEL = re.compile(r"([A-Z][a-z]+(?:[ -][A-Za-z][a-z]*){1,3})(?::| —) (?=(?:\S+ ){4})")
_ORDER = re.compile(r"(?:[A-Z][a-z]+ing|Check|Verify|Confirm|Validate) ")
_BREAKS = words("( ) ; — |")
_ONLY = lexicon.term_of("only")
_ONLY_ONCE = {_ONLY: Token("atmost", "word"), "can": Token("must", "mark"), "may": Token("must", "mark")}
_OPENERS = lexicon.CONDITIONS.keys() | lexicon.PREPOSITIONS | lexicon.BOUNDS
_SAID_BY_CHAIN_ID = terms("chain identifier")
_SYMMETRIC = terms("match identifier")
_PARTICIPLE = re.compile(
    r"\b(?:is|are|was|were|be|been) (?:not )?(?:\w+ly |only |then )?(?:\w+ed|\w+[ao]wn|\w+[kvd]en|sent|set"
    r"|paid|made|held|built|put|kept|read)\b"
)


@dataclass(slots=True)
class Clause:
    tokens: list[Token] = field(default_factory=list)  # its words, names and values
    segment: int = 0  # clauses between the same brackets, dashes or semicolons share this
    condition: str = ""  # "if", "unless", "before", …
    example: bool = False
    modal: str = ""
    negations: int = 0
    predicate: int = 0  # where the tokens that the negation or the modal governs begin

    @property
    def terms(self) -> set[str]:
        return {token.term for token in self.tokens}


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    tokens: tuple[Token, ...]  # marks included
    clauses: tuple[Clause, ...]
    terms: frozenset[str]  # everything that it mentions
    content: frozenset[str]  # what it asserts: no labels, examples or light words
    strict: frozenset[str]  # the content that a second source may not leave out
    values: dict[str, str]  # each number and identifier, with its shape
    label: frozenset[str]  # a heading-like opening, such as "Replay protection:"
    attributes: dict[str, str]  # a field's type and whether it is required, from its table row
    agent: frozenset[str]  # who acts, where the grammar tells
    targets: frozenset[str]  # the party after "to"
    is_row: bool
    key: frozenset[str]  # what a table row or a "name: meaning" line is about
    line: tuple[str, ...]  # its content in order


@lru_cache(maxsize=20_000)
def read(text: str, blind_to: str = "") -> Statement:
    """`blind_to` hides the values of one shape, or with "stance" the negations and modals."""
    rest, attributes = _split_attributes(text)
    note = _NOTE.match(rest)
    rest = rest[note.end() :] if note else rest
    label: frozenset[str] = frozenset()
    if labelled := _LABEL.match(rest):
        found = frozenset(token.term for token in tokens(labelled[1].lower()) if token.kind != "mark")
        negated = not lexicon.NEGATORS.isdisjoint(labelled[1].lower().split())
        if not (
            negated or found & lexicon.REVERSING or labelled[1].split()[0] in ("For", "On", "If", "With")
        ):
            label, rest = found, rest[labelled.end() :]
    found_tokens = _hidden(_with_units(tokens(rest)), blind_to)
    if len(found_tokens) > 2 and found_tokens[0].kind == "mark" and found_tokens[1].term in ("|", ":"):
        found_tokens[0] = Token(f"{found_tokens[0].term}_", "name")  # a field called "from" or "to"
    clauses = _clauses(found_tokens)
    said = [token for clause in clauses for token in clause.tokens]
    fillers = lexicon.FILLERS | (
        _SAID_BY_CHAIN_ID if any(t.shape.endswith(":") for t in said) else frozenset()
    )
    asserted = [
        token
        for clause in clauses
        for token in clause.tokens
        if token.kind == "value"
        or not (
            clause.example or token.kind == "owner" or token.term in lexicon.LIGHT or token.term in fillers
        )
    ]
    is_row = " | " in text

    key = _key(found_tokens) - (frozenset() if is_row or rest[:1].islower() else lexicon.FILLERS)
    asserted += [token for token in said if token.term in key and token not in asserted]
    return Statement(
        text=text,
        tokens=tuple(found_tokens),
        clauses=tuple(clauses),
        terms=label.union(*((token.term, *token.parts) for token in said)),
        content=frozenset(token.term for token in asserted),
        strict=frozenset(t.term for t in asserted if _is_strict(t)) | key,
        values={token.term: token.shape for token in said if token.kind == "value"},
        label=label,
        attributes=attributes,
        agent=_agent(found_tokens, rest, is_row),
        targets=_governed(found_tokens, ("to", "→")),
        is_row=is_row,
        key=key,
        line=tuple(token.term for token in said if token in asserted),
    )


def is_order(statement: Statement) -> bool:
    """ "Check that …" and "Bounding …" are how a list of requirements says MUST."""
    return bool(_ORDER.match(statement.text))


def near_pairs(line: Sequence[str], distance: int) -> frozenset[frozenset[str]]:
    return frozenset(
        frozenset((term, other))
        for index, term in enumerate(line)
        for other in line[index + 1 : index + 1 + distance]
    )


def stances(statement: Statement) -> dict[str, set[tuple[int, str] | None]]:
    """For each term, the negations and modal that govern it. None: it is the subject of such a clause."""
    found: dict[str, set[tuple[int, str] | None]] = defaultdict(set)
    for clause in statement.clauses:
        for index, token in enumerate(clause.tokens):
            for term in (token.term, *token.parts):
                found[term].add((clause.negations, clause.modal) if index >= clause.predicate else None)
    return found


def _split_attributes(text: str) -> tuple[str, dict[str, str]]:
    cells = text.split(" | ")
    if len(cells) < 3 or not _ROW_TYPE.fullmatch(cells[1]):
        return text, {}
    attributes = {"type": cells.pop(1).lower()}
    if need := {**_ROW_NEED, "yes": "required", "no": "optional"}.get(cells[1].lower()):
        attributes["need"] = need
        del cells[1]
    return " | ".join(cells), attributes


def _is_strict(token: Token) -> bool:
    return token.term in lexicon.DECISIVE or (token.kind != "word" and token.term not in lexicon.COMMONPLACE)


def _key(found: list[Token]) -> frozenset[str]:
    for index, token in enumerate(found[:5]):
        if token.term in ("|", ":", "—", "-"):
            is_name = (
                token.term == "|"
                or index == 1
                or all(t.kind in ("name", "value", "owner") for t in found[:index])
            )
            return frozenset(
                t.term
                for t in found[:index]
                if t.kind not in ("mark", "owner") and is_name and found[index + 1 :]
            )
    return frozenset()


def _with_units(found: list[Token]) -> list[Token]:
    """A number's shape is what it counts."""
    for index, token in enumerate(found):
        is_once = token.term == "1" and found[index + 1 : index + 2] == [Token("time", "word")]
        if is_once and any(t.term == _ONLY for t in found[:index]):
            # "Can only … once" is "must … at most once".
            found[:index] = [_ONLY_ONCE.get(t.term, t) for t in found[:index]]
        if token.shape == "number":
            following = [other.term for other in found[index + 1 : index + 4]]
            unit = next((term for term in following if term in lexicon.UNITS), "")
            is_status = not unit and re.fullmatch(r"[1-5]\d\d", token.term)
            found[index] = token._replace(shape="status" if is_status else f"number {unit}".strip())
    return found


def _hidden(found: list[Token], blind_to: str) -> list[Token]:
    if not blind_to:
        return found
    if blind_to == "stance":
        return [t for t in found if t.term not in lexicon.NEGATORS and t.term not in lexicon.MODALS]
    return [
        Token("?", "value", blind_to) if token.shape.partition(" ")[0] == blind_to else token
        for token in found
        if blind_to != "number" or token.term not in lexicon.UNITS
    ]


def _clauses(found: list[Token]) -> list[Clause]:
    clauses = [Clause()]
    outer: list[Clause] = []
    segments = 0
    for index, token in enumerate(found):
        clause, word = clauses[-1], token.term
        if token.kind != "mark":
            clause.tokens.append(token)
            continue

        if word == ")" and outer:
            # What follows a bracket goes on with the clause that it interrupted.
            was = outer.pop()
            clauses.append(Clause([], was.segment, was.condition, was.example, was.modal, was.negations))
        elif word in _BREAKS:
            if word == "(":
                outer.append(clause)
            segments += 1
            clauses.append(Clause(segment=segments))
        elif word in lexicon.CONDITIONS:
            clauses.append(Clause(segment=clause.segment, condition=lexicon.CONDITIONS[word]))
        elif word == "eg":
            clauses.append(Clause(segment=clause.segment, example=True))
        elif word == "without":
            clauses.append(Clause(segment=clause.segment, negations=1))
        elif word in lexicon.NEGATORS:
            if not clause.negations and not clause.modal:
                clause.predicate = len(clause.tokens)
            clause.negations += word != "nor" or not clause.negations
        elif word in lexicon.MODALS:
            if clause.modal or clause.negations:
                clauses.append(clause := Clause(segment=clause.segment))
            clause.modal, clause.predicate = lexicon.MODALS[word], len(clause.tokens)
        elif _ends_clause(clause, word, [other.term for other in found[index + 1 : index + 4]] or [""]):
            clauses.append(Clause(segment=clause.segment))
    return [clause for clause in clauses if clause.tokens or clause.negations]


def _ends_clause(clause: Clause, word: str, ahead: list[str]) -> bool:
    following = ahead[0]
    starts_anew = following in lexicon.NEGATORS or following in lexicon.MODALS
    if word in (",", ":"):
        return starts_anew or (bool(clause.condition) and bool(clause.tokens))
    if word == "and":
        return (
            starts_anew
            or not lexicon.COPULAS.isdisjoint(ahead[: 3 if clause.negations else 1])
            or following in ("do", "does")
        )
    return word in lexicon.JOINERS or (word == "to" and following == "prevent")


def _agent(found: list[Token], text: str, is_row: bool) -> frozenset[str]:
    found = [token for token in found if token.term != "x402"]
    marks = [token.term for token in found]
    if "→" in marks:
        return frozenset(marks[max(0, marks.index("→") - 1) : marks.index("→")])
    if _PARTICIPLE.search(text.lower()) and (actor := _governed(found, ("by",), anyone=True)):
        return actor
    if is_row or "travel" in marks:
        return _governed(found, ("from",), anyone=True)
    if marks and marks[0] in lexicon.MODALS:
        return frozenset()
    start = 0
    if marks and marks[0] in _OPENERS and "," in marks:
        start = marks.index(",") + 1
    subject: list[str] = []
    for index in range(start, len(found)):
        token = found[index]
        if subject and (
            token.kind == "mark" or token.term in lexicon.LIGHT or subject[-1] in lexicon.PARTIES
        ):
            ahead = marks[index : index + 3]
            is_equation = not (lexicon.COPULAS.isdisjoint(ahead) and _SYMMETRIC.isdisjoint(ahead + subject))
            return (
                frozenset() if is_equation and not lexicon.BOUNDS.intersection(marks) else frozenset(subject)
            )
        if token.kind != "mark":
            subject.append(token.term)
    return frozenset(subject[:1])


def _governed(found: list[Token], markers: tuple[str, ...], anyone: bool = False) -> frozenset[str]:
    """The noun after each of `markers`: a party, or with `anyone` whatever follows an article."""
    governed = set()
    for index, token in enumerate(found):
        if token.term in markers:
            phrase = [
                other for other in found[index + 1 : index + 4] if other.term not in lexicon.DETERMINERS
            ]
            possessive = len(phrase) > 1 and phrase[1].term == "'s"
            if not phrase or phrase[0].kind == "mark" or possessive:
                continue
            if (
                anyone
                or token.term == "→"
                or phrase[0].term in lexicon.PARTIES
                or found[index + 1].term == "the"
            ):
                governed.add(phrase[0].term)
    return frozenset(governed)
