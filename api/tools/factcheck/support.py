"""What code alone can verify: a claim that repeats a line."""

from api.tools.factcheck.documents import Line
from api.tools.factcheck.readings import upright
from api.tools.factcheck.terms import VALUES, Terms, keys, of_kind, read, shown, topic, without, wording
from crawler.reading import lexicon
from crawler.reading.same import compare

# These only tie a subject to its value.
TIES = topic(read("stands stood amounts equals came"))


def stated(line: Line, claim: Terms, *, labelled: bool = False) -> Terms | None:
    """The reading of the line that says what the claim says.

    `labelled` is for a claim with no grammar of its own, such as "a balance of 5" in a total.
    """
    ours = wording(claim), wording(upright(claim))
    for reading in line.readings:
        if wording(reading) in ours:
            return reading
    if (line.cell or labelled) and _same_entry(line.terms, claim, line.optional):
        return line.terms
    return None


def same_in_another_voice(one: Terms, other: Terms) -> bool:
    """The same words, active and passive, if the briefs' rule agrees. It stands in for the model."""
    ours, theirs = (
        sorted(keys(without(terms, "article", "link", "auxiliary", "mark"))) for terms in (one, other)
    )
    passive = [any(term.key in lexicon.COPULAS for term in terms) for terms in (one, other)]
    return ours == theirs and passive[0] != passive[1] and compare(shown(one), shown(other)).same


def _same_entry(entry: Terms, claim: Terms, optional: frozenset[str]) -> bool:
    """A table does not say how its row's and its column's words go together, so any order will do."""
    exact = [sorted(keys(of_kind(terms, *VALUES, "qualifier"))) for terms in (entry, claim)]
    if exact[0] != exact[1] or len(of_kind(claim, "amount")) != 1:
        return False
    # But "debt to equity" is not "equity to debt", nor "rose by 5" "rose to 5".
    if {"to", "by", "from", "per"}.intersection(keys(entry + claim)):
        return wording(without(entry, "article", "auxiliary")) == wording(
            without(claim, "article", "auxiliary")
        )
    ours, theirs = (
        {
            term.text.lower().removesuffix("s").rstrip("'")
            for term in of_kind(terms, "word", "name")
            if topic([term]) - optional - TIES
        }
        for terms in (claim, entry)
    )
    return ours == theirs
