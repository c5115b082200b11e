"""Whether a passive sentence and an active one give the same words the same roles."""

from collections.abc import Iterator

from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.readings import MAX_TERMS
from api.tools.factcheck.terms import Terms, keys

_CHANGED_WORDS = 6  # such as "have been paid by" for "has paid"
_FORMS = (
    "pay paid paid, hold held held, sell sold sold, buy bought bought, build built built, send sent sent,"
    "keep kept kept, make made made, set set set, read read read, lead led led, win won won, meet met met,"
    "find found found, cut cut cut, run ran run, write wrote written, give gave given, take took taken,"
    "show showed shown, draw drew drawn, choose chose chosen, drive drove driven, bear bore borne,"
    "grow grew grown, teach taught taught, spend spent spent, lend lent lent, hear heard heard, feed fed fed,"
    "see saw seen, oversee oversaw overseen, uphold upheld upheld, withdraw withdrew withdrawn"
)
_IRREGULAR = {done: (base, past) for base, past, done in map(str.split, _FORMS.split(","))}
_REGULAR = {
    form: base.removesuffix("e") + "ed" for done, (base, past) in _IRREGULAR.items() for form in (done, past)
}
# What is carried, held or listed *in* something is carried, held or listed by it.
_CONTAINING = words.listed(
    "carried held contained included stored listed recorded shown given kept specified described defined "
    "housed displayed reported encoded conveyed"
)


def regular(word: str) -> str:
    """ "Held" as "holded", for a reader that knows only regular verbs."""
    return _REGULAR.get(word, word)


def says_actively(passive: Terms, active: Terms) -> bool:
    """Both come without articles or commas."""
    wanted = keys(active)
    if len(passive) > MAX_TERMS or len(set(wanted).symmetric_difference(keys(passive))) > _CHANGED_WORDS:
        return False
    return any(
        wanted == [*before, form, *after]
        for before, forms, after in _active_forms(keys(passive), passive)
        for form in forms
    )


def _active_forms(line: list[str], terms: Terms) -> Iterator[tuple[list[str], set[str], list[str]]]:
    """The words before the verb, the forms that it may take, and the words after it."""
    be = next((index for index, key in enumerate(line) if key in words.BE), 0)
    start, verb = be, be + 1
    while start and (
        line[start - 1] in words.MODALS or line[start - 1] in ("not", "never", "has", "have", "had")
    ):
        start -= 1
    while verb < len(line) and (
        line[verb] in ("not", "never", "always", "only") or line[verb].endswith("ly")
    ):
        verb += 1
    if not start or verb >= len(line):
        return
    for helpers, forms in _conjugations(line[be], line[verb], line[start:be] + line[be + 1 : verb]):
        for by in range(verb + 1, len(line) - 1):
            if line[by] != "by" and not (
                line[by] in ("in", "on") and by == verb + 1 and line[verb] in _CONTAINING
            ):
                continue
            for end in range(by + 2, len(line) + 1):
                if end == len(line) or (
                    terms[end].kind in ("link", "qualifier") and line[end] not in ("of", "and", "or")
                ):
                    agent, middle, rest = line[by + 1 : end], line[verb + 1 : by], line[end:]
                    yield agent + helpers, forms, line[:start] + middle + rest
                    yield agent + helpers, forms, line[:start] + rest + middle


def _conjugations(be: str, participle: str, helpers: list[str]) -> Iterator[tuple[list[str], set[str]]]:
    if participle in _IRREGULAR:
        bases, past = {_IRREGULAR[participle][0]}, _IRREGULAR[participle][1]
    elif participle.endswith("ed"):
        doubled = participle[-3:-2] == participle[-4:-3]
        root = participle[:-3] + "y" if participle.endswith("ied") else participle[: -3 if doubled else -2]
        bases, past = {root, participle[:-1], participle[:-2]}, participle
    else:
        return
    if be == "be":
        yield helpers, bases
    elif be == "been":
        for have in ("had",) if "had" in helpers else ("has", "have"):
            yield [have, *helpers[1:]], {participle}
    elif be != "being" and "not" in helpers:
        for do in ("did",) if be in ("was", "were") else ("do", "does"):
            yield [do, *helpers], bases
    elif be in ("was", "were"):
        yield helpers, {past}
    elif be != "being":
        yield (
            helpers,
            {base + ending for base in bases for ending in ("", "s", "es")} - {past} | (bases & {past}),
        )
