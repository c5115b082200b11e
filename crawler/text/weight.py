"""Whether an edit is material or minor. Minor has to be shown; anything else is material."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from crawler.text._frames import outer_notices
from crawler.text._stamps import without_stamps
from crawler.text.align import Budget, gaps
from crawler.text.diff import WORD, Line, diff
from crawler.text.model import Text

Weight = Literal["material", "minor"]
_Sieve = Callable[[str, str], str]  # a block's words and kind, to the words that count

_LARGE_EDIT = 200_000  # characters; no closer reason would be worth its cost
_MOST_LINES = 200  # of a diff, that are searched for stamps and values
_VALUE = re.compile(r"""[^\s"“”()\[\]{}|]{0,300}[^\s"“”()\[\]{}|.,;:!?]""")

_ADDRESS = re.compile(r"0x[0-9a-fA-F]{20,}|(?<!\w)(?=[a-zA-Z]*+[0-9])[1-9A-HJ-NP-Za-km-z]{32,44}(?!\w)")
_REQUIREMENT = re.compile(r"\b(?:MUST|SHALL|SHOULD|MAY|REQUIRED|RECOMMENDED|OPTIONAL|must|shall|should)\b")
_TYPOGRAPHY = str.maketrans("‘’“”‐‑", "''\"\"--")
# Only after or between words: in `a.b`, `!ok`, `-1` and "No, fees apply" a mark has a meaning.
_PAUSE = re.compile(
    r"""(?<=[^\s.,;:!])(?<!\b[Nn]o)(?<!\b[Nn]ot)[.,;:!](?=["')]{0,3}(?: |$))|(?<=[^\W\d] )[–—](?= [^\W\d])"""
)
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[A-Z](?=[a-z]*,? [a-z])")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|(?://|#).*|[^\s"{}\[\],:]+|\S')
_JSON_START = re.compile(r"""(?m)^(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:""")

# Tried on each changed word, in the order in which an operator would want to hear of them.
_SIGNS = (
    ("an address", _ADDRESS),
    ("a network", re.compile(r"[a-z][-a-z0-9]{2,7}:[-\w]{1,64}|(?i:(?:main|test|dev)net)")),
    ("a header name", re.compile(r"[A-Z][A-Za-z]*(?:-[A-Z][A-Za-z]*)+")),
    ("an identifier", re.compile(r"[^\W_]+_\w+|[a-z]+[A-Z]\w*")),
    ("a number", re.compile(r"v?\d[\d.,:/-]*[^\W\d]{0,5}")),
    ("a limit", re.compile(r"(?i:exactly|exceeds?|equals?|least|less|greater|minimum|maximum)")),
)


def weigh(old: Text, new: Text, ignore: Sequence[str] = ()) -> tuple[Weight, str]:
    """The weight of the edit that turned `old` into `new`, and the reason for it.

    What matches a regular expression in `ignore` does not count.
    """
    patterns = [re.compile(pattern, re.MULTILINE) for pattern in ignore]
    edits = diff(old, new).edits

    def sieve(words: str, kind: str) -> str:
        for pattern in patterns:
            words = pattern.sub("", words)
        return without_stamps(words, kind)

    if any(a != b for a, b in zip_longest(_meaning(old, sieve), _meaning(new, sieve))):
        counted = [line for line in edits if line.kind != "notice" and not _is_sieved(line, sieve)]
        return "material", _material_reason(counted)
    if notice_meaning(old, sieve) != notice_meaning(new, sieve):
        return "material", "a banner or front matter changed"
    if _linked_addresses(old) != _linked_addresses(new):
        return "material", "an address in a link changed"
    return "minor", _minor_reason(edits, sieve, _stamped(old) + _stamped(new))


def notice_meaning(text: Text, sieve: _Sieve = without_stamps) -> list[str]:
    """Banners and front matter without stamps, and without numbers: those are builds, ranks and dates."""
    plain = (re.sub(r"\S*\d\S*", "", sieve(notice, "notice")).strip() for notice in outer_notices(text))
    return sorted(filter(None, plain))


def _stamped(text: Text) -> str:
    blocks = ((text.body[block.start : block.end], block.kind) for block in text.blocks)
    return " ".join(words for words, kind in blocks if without_stamps(words, kind) != words)


def _is_sieved(line: Line, sieve: _Sieve) -> bool:
    before, after = sieve(line.before, line.kind), sieve(line.after, line.kind)
    return (before, after) != (line.before, line.after) and before.split() == after.split()


def _meaning(text: Text, sieve: _Sieve) -> Iterator[object]:
    """The page without what cannot change its sense: pauses, typography, breaks and link targets."""
    outline: list[int] = []
    place = None
    for block in text.blocks:
        words = sieve(block.code or text.body[block.start : block.end], block.kind)
        if not words.strip():
            continue
        if block.kind == "heading":
            outline = [*(level for level in outline if level < block.level), block.level]
        # A passage takes its scope from its heading, its tab and the item that it is nested in.
        kind = "paragraph" if block.kind == "item" else block.kind
        here = (
            kind,
            len(outline),
            block.label,
            block.frame,
            max(block.level, 1) if kind == "paragraph" else 0,
        )
        if here != place or kind != "paragraph":
            yield (place := here)
        if kind == "code":
            yield from _code_meaning(words)
        else:
            plain = _SENTENCE_START.sub(lambda first: first[0].lower(), words.translate(_TYPOGRAPHY))
            yield from _PAUSE.sub("", plain).split()


def _code_meaning(code: str) -> list[str]:
    """Lines as they stand, except in JSON, where layout means nothing and commas only mend syntax."""
    start = _JSON_START.search(code) if code.endswith(("}", "]")) else None
    cut = start.start() if start else len(code)
    lines = [line for line in code[:cut].split("\n") if line]
    return lines + [token for token in _JSON_TOKEN.findall(code, cut) if token != ","]


def _linked_addresses(text: Text) -> list[str]:
    return [address for link in text.links for address in _ADDRESS.findall(link.target)]


def _material_reason(edits: list[Line]) -> str:
    if sum(len(line.before) + len(line.after) for line in edits) > _LARGE_EDIT:
        return "a very large part of the page changed"
    before = Counter(word for line in edits for word in WORD.findall(line.before))
    after = Counter(word for line in edits for word in WORD.findall(line.after))
    words = [word for word in (before - after) + (after - before) if not word.isspace()]
    if not words:
        if any(line.note.startswith(("was inside", "is now inside")) for line in edits):
            return "the box, tab or fold around a passage changed"
        if any(_reindented(line) for line in edits):
            return "the indentation of code changed"
        return "the order or structure of passages changed"
    found = [name for name, sign in _SIGNS if any(len(word) < 200 and sign.fullmatch(word) for word in words)]
    values = list(dict.fromkeys(value for line in edits[:_MOST_LINES] for value in _values(line)))
    if values and not found:
        found = ["a number" if re.search(r"\d", "".join(values)) else "a value"]
    if any(_REQUIREMENT.search(f"{line.before} {line.after}") for line in edits):
        found.insert(0, "a requirement")
    if found:
        more = f", and {len(values) - 3} more" if len(values) > 3 else ""
        return f"{_listed(found[:3])} changed" + (f": {', '.join(values[:3])}{more}" if values else "")
    if all(line.kind == "code" for line in edits):
        return "code changed"
    ops = {line.op for line in edits}
    return f"text was {ops.pop()}" if ops in ({"added"}, {"removed"}) else "the wording changed"


def _values(line: Line) -> Iterator[str]:
    """Each value as it was and is, whole: with its sign, its unit and both ends of its range."""
    if line.op != "changed":
        return
    old, new = (_VALUE.findall(words) for words in (line.before, line.after))
    for gone, come in gaps(old, new, Budget(10_000)):
        sides = old[gone.start : gone.stop], new[come.start : come.stop]
        # A word put before or after another, as in "MUST NOT", is shown with it.
        if not all(sides) and gone.start and _REQUIREMENT.fullmatch(word := old[gone.start - 1]):
            sides = [word, *sides[0]], [word, *sides[1]]
        if all(0 < len(side) <= 3 for side in sides) and any(map(_is_value, [*sides[0], *sides[1]])):
            yield " → ".join(textwrap.shorten(" ".join(side), 90, placeholder="…") for side in sides)


def _is_value(word: str) -> bool:
    if len(word) > 200:
        return False
    plain = re.search(r"\d|^(?:true|false|null)$", word) or _REQUIREMENT.fullmatch(word)
    return bool(plain) or any(sign.fullmatch(word) for _, sign in _SIGNS)


def _reindented(line: Line) -> bool:
    return line.kind == "code" and line.before != line.after and line.before.strip() == line.after.strip()


def _minor_reason(edits: list[Line], sieve: _Sieve, stamped: str) -> str:
    found = set()
    for line in edits:
        if line.links:
            found.add("link targets")
        if line.kind in ("title", "notice"):
            found.add("the page's title" if line.kind == "title" else "a banner or front matter")
        elif line.before != line.after and line.before in stamped and line.after in stamped:
            found.add("a date stamp or counter")
        elif _is_sieved(line, sieve):
            found.add("ignored text")
        elif line.op == "changed" and line.before.split() != line.after.split():
            found.add("punctuation in an example" if line.kind == "code" else "punctuation")
        elif not line.links:
            found.add("layout")
    return f"only {_listed(sorted(found))} changed" if found else "nothing changed"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
