"""Whether a response with status 200 is something other than the page.

Wording alone is never enough, since a specification may well discuss "404 Not Found". A page is
suspect when it has lost what it said before, in whatever language. Known wordings only name the cause, and
show that it is no rewrite.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crawler.pages.fetched import Gone
from crawler.text.model import Text

_SHORT = 600  # characters of body
_NOTICE = 3000
MANY = 3  # different pages that become one text
# Scripts that put no space between words count by the character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


class Suspicion(NamedTuple):
    reason: str
    gone: Gone = Gone.NO
    may_be_rewrite: bool = False  # so it is accepted if it lasts


CONVERGED = Suspicion("several different pages became this same text")


def _notice(*phrases: str) -> re.Pattern[str]:
    """A phrase counts only where it opens a sentence or a part of a title."""
    filler = r"(?:oops|whoops|sorry|we.re sorry|uh.oh|error|http|[45]\d\d)\W{1,4}"
    opening = rf"(?:^|[.!?:|·–—-] )\W{{0,4}}(?:{filler}){{0,3}}"
    return re.compile(f"{opening}(?:{'|'.join(phrases)})", re.IGNORECASE)


_END = r"(?=\s*(?:$|[.!…|·–—(-]|: ))"
_CANNOT = r"(?:could|can)(?:.?not|n.t|.t)"
_THIS_PAGE = r"(?:the |this |that |our )?(?:requested )?(?:page|document|article|content|url)"
_THIS_SITE = r"(?:the |this |our )?(?:web ?site|site|service|server|page|docs|documentation)"

_NOTICES = (
    (
        Suspicion("it is a bot challenge"),
        _notice(
            r"checking (?:your browser|if the site connection)",
            rf"(?:just a moment|one more step|attention required|security check|captcha){_END}",
            r"(?:please )?(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a )?(?:human|not)",
            r"are you (?:a )?(?:human|robot)|(?:please )?(?:complete|solve) the (?:captcha|security check)",
            r"performing security verification|pardon our interruption|ddos protection by",
            r"enable javascript and cookies|you have been blocked|request unsuccessful",
            r"(?:we|our systems) have detected unusual|making sure you.re not a bot",
        ),
    ),
    (
        Suspicion("it is a login wall"),
        _notice(
            rf"(?:please )?(?:log|sign)[ -]?in(?:{_END}| required)",
            r"(?:please )?(?:log|sign)[ -]?in to (?:continue|view|see|read|access|your)",
            r"you (?:must|need to|have to) (?:be (?:logged|signed) in|(?:log|sign)[ -]?in)\b",
            rf"(?:authentication required|unauthori[sz]ed|(?:your )?session (?:has )?expired){_END}",
            rf"{_THIS_PAGE} is (?:private|password.protected|for (?:members|subscribers))",
        ),
    ),
    (
        Suspicion("it is a not-found page with status 200", Gone.MAYBE),
        _notice(
            rf"(?:404|(?:page |file |document |resource )?not found|no such page|nothing here){_END}",
            rf"{_THIS_PAGE}(?: you[^.]{{0,30}})? (?:(?:was|is) not found|{_CANNOT} be found"
            r"|does(?: not|n.t) exist|no longer exists|is no longer available|has been (?:removed|deleted))",
            rf"we {_CANNOT} find (?:that|the|this|what)",
        ),
    ),
    (
        Suspicion("it is an error page with status 200"),
        _notice(
            rf"(?:(?:internal )?server error|bad gateway|gateway time-?out|access denied|forbidden){_END}",
            rf"(?:too many requests|rate limit exceeded|(?:application|database|unexpected) error){_END}",
            rf"(?:{_THIS_SITE} (?:is )?)?(?:temporarily |currently |too )?(?:unavailable|busy|offline){_END}",
            rf"(?:{_THIS_SITE} is |we(?: are|.re) )?(?:currently |temporarily )?"
            r"(?:down for|under|undergoing) (?:scheduled )?maintenance",
            r"something went wrong|an? (?:unexpected |internal )?error (?:has )?occurred|error establishing",
            r"(?:please )?try again (?:later|shortly|in a)|we.ll be (?:right )?back|this domain is for sale",
        ),
    ),
    (
        Suspicion("it is an empty shell"),
        _notice(
            rf"(?:loading|redirecting|please wait){_END}",
            r"(?:you need to |please )enable javascript|javascript is (?:required|disabled)",
            r"this (?:site|page|app) requires javascript",
        ),
    ),
)
_MARKUP = (
    (_NOTICES[0][0], re.compile(rb"cf[-_]chl|cf-turnstile|g-recaptcha|h-captcha|captcha-delivery", re.I)),
    (_NOTICES[1][0], re.compile(rb"<input\b[^<>]{0,300}type=[\"']?password", re.I)),
)


def suspect(old: Text | None, new: Text, raw: bytes, redirect: str | None = None) -> Suspicion | None:
    """`old` is the last good text. `redirect` is where the page newly leads, if anywhere."""
    if old is None:
        found = _notice_in(_lines(new)[:3]) if len(new.body) <= _SHORT else None
        return found or (None if new.body else Suspicion("it is empty"))
    if found := _took_its_place(old, new, raw):
        return found
    if redirect and not _related(old, new):
        return Suspicion(f"it redirects to an unrelated page, {redirect}", Gone.MAYBE)
    if not new.body or (_prose(old) and not _prose(new)):
        return Suspicion("it is an empty shell")
    if _collapsed(old, new):
        shrank = f"its text shrank from {len(old.body):,} to {len(new.body):,} characters"
        return Suspicion(shrank, may_be_rewrite=True)
    if _replaced(_prose(old), _prose(new)):
        return Suspicion("most of its text went at once", may_be_rewrite=True)
    return None


def displaces(old: Text, new: Text) -> bool:
    """Whether a part of the text went, and not only a word or a value."""
    return _kept(old.body, new.body) < 0.9


def alike(one: str, other: str) -> bool:
    """Whether two bodies are one text, but for such things as a time or the page's own name."""
    return one == other or min(_kept(one, other), _kept(other, one)) >= 0.75


def _replaced(old: str, new: str) -> bool:
    # A few words are too little to judge by, and a page that was only cut keeps its own words.
    return _kept(old, new) < 0.3 and len(_pairs(old)) >= 4 and _kept(new, old) < 0.5


def _related(old: Text, new: Text) -> bool:
    """Whether `new` could be an edit of `old`."""
    return old.body == new.body or _kept(old.body, new.body) >= (0.2 if old.title == new.title else 0.5)


def _took_its_place(old: Text, new: Text, raw: bytes) -> Suspicion | None:
    before = set(_lines(old))
    fresh = [line for line in _lines(new)[: 10 if len(new.body) <= _NOTICE else 2] if line not in before]
    found = _notice_in(fresh)
    if found is None and len(new.body) <= _SHORT and new.title != old.title:
        found = next((suspicion for suspicion, mark in _MARKUP if mark.search(raw)), None)
    # A wall may leave the opening lines showing.
    return found if found and _kept(_prose(old) or old.body, new.body) < 0.4 else None


def _collapsed(old: Text, new: Text) -> bool:
    """The smaller a page is, the more of it an ordinary edit can take away."""
    share = len(new.body) / max(len(old.body), 1)
    if len(old.body) >= 2000:
        return share < 0.35
    if len(old.body) >= _SHORT:
        return share < 0.25
    return len(old.body) >= 200 and share < 0.25 and _kept(_prose(new), old.body) < 0.5


def _notice_in(lines: list[str]) -> Suspicion | None:
    return next((found for found, words in _NOTICES if any(words.search(line) for line in lines)), None)


def _lines(text: Text) -> list[str]:
    blocks = [block for block in text.blocks if block.kind in ("heading", "paragraph")]
    return [text.title[:300], *(text.body[block.start : block.end][:300] for block in blocks)]


def _prose(text: Text) -> str:
    return " ".join(text.body[block.start : block.end] for block in text.blocks if block.kind != "heading")


def _kept(of: str, within: str) -> float:
    """The share of one text's word pairs that another has."""
    pairs = _pairs(of)
    return len(pairs & _pairs(within)) / len(pairs) if pairs else 0


@lru_cache(maxsize=4)
def _pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(_WORD.findall(text.lower())))
