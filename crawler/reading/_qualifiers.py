"""The words that limit a statement, by class. Entailment models overlook a change in any of them."""

import re

from crawler.reading import lexicon

# These count only before a value: "over 65", but not "took over".
_BOUNDS = {
    "atmost": "at most|up to|not? more than|a maximum of|as (?:many|much) as|≤|<=",
    "atleast": "at least|not? (?:less|fewer) than|a minimum of|≥|>=",
    "more": "(?:more|greater|larger|higher|older) than|in excess of|exceed(?:s|ed|ing)?|over|above|>",
    "less": "(?:less|fewer|smaller|lower|younger) than|under|below|<",
    "about": r"about|approximately|approx\.?|roughly|around|circa|an estimated|nearly|almost|~|≈",
    "before": "before|prior to",
    "after": "after",
}
_OTHERS = {
    "must": "must|shall|(?:has|have|had|required|obliged) to",
    "should": "should|ought to",
    "can": "can|(?:able|allowed|permitted|entitled) to",
    "may": "may",
    "might": "might|could",
    "will": "will|would",
    "not": "|".join(sorted(lexicon.NEGATORS)),
    "if": "if|provided that|as long as|subject to|on condition|assuming|pending",
    "unless": "unless|except|excluding|other than|apart from",
    "only": "only|solely",
    "few": "(?<!a )(?<!the )(?<!last )(?<!past )(?<!next )(?<!first )few",
    "alleged": "alleged(?:ly)?|reportedly|supposedly|rumou?red|suspected|accused of|on paper|in theory",
    "expected": "(?:expected|likely|projected|forecast|due) to|planned|proposed|probably|possibly",
    "former": "former(?:ly)?|ex(?=-)",
}
BOUNDS = frozenset(_BOUNDS)
MODALS = frozenset(["must", "should", "can", "may", "might", "will"])
CONDITIONS = frozenset(["if", "unless", "only"])
HEDGES = frozenset(["alleged", "expected", "former"])
# What follows one of these is somebody's word, and not the writer's.
REPORTING = lexicon.terms(
    "said say claim allege argue insist believe think thought suggest deny predict warn"
)

_QUALIFIER = re.compile(
    "|".join(rf"(?P<{name}>(?:{words})(?:(?<=\W)|(?!\w)))" for name, words in (_BOUNDS | _OTHERS).items()),
    re.IGNORECASE,
)
# "May" both permits and supposes.
_ALIKE = [{"may", "can"}, {"may", "might"}, {"might", "expected"}, {"may", "expected"}]


def qualifier_at(text: str, start: int) -> tuple[str, int] | None:
    """The class of the qualifier that starts here, and its end."""
    match = _QUALIFIER.match(text, start)
    return (str(match.lastgroup), match.end()) if match else None


def alike(one: str, other: str) -> bool:
    return one == other or {one, other} in _ALIKE
