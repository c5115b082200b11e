"""Active and passive, as the first fact-checker asked about them."""

from api.tools.factcheck.support import same_in_another_voice
from api.tools.factcheck.terms import Terms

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


def regular(word: str) -> str:
    """ "Held" as "holded", for a reader that knows only regular verbs."""
    return _REGULAR.get(word, word)


def says_actively(passive: Terms, active: Terms) -> bool:
    return same_in_another_voice(passive, active)
