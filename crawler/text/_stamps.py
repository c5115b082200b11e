"""Date stamps and counters: what a page says of its own upkeep and its readers, not of its subject.

Each must be a whole sentence or line, since "The limit was updated to 30" and "100 views a day" are facts.
"""

import re

_MONTH = r"(?:jan|feb|f[eé]v|m[aä]r|apr|a[bv]r|ma[iy]|ju[nli]|aug|a[go][oû]|sep|o[ck]t"
_MONTH += r"|nov|d[eéi][cz]|ene)[a-zéû]{0,7}"
_TIME_WORD = (
    rf"{_MONTH}|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}|(?:second|minute|min|hour|day|week|month|year)s?"
    r"|today|yesterday|just now|ago|about|last|an?|at|on|of|am|pm|utc|gmt"
    r"|[a-z]{1,2}[sd]t|st|nd|rd|th|de|le|um|uhr"
)
_WHEN = rf"(?=.*(?:\d|ago|day|now))(?:[\d\W年月日]|(?<=\d)[tzhmd](?![a-z])|(?:{_TIME_WORD})(?![a-z]))++"
_DONE = (
    r"(?:last[ -]?)?(?:updated?|modified|edited|revised|reviewed|generated|built|published|posted|refreshed)"
    r"|last (?:changed?|checked|edit|build)|(?:zuletzt )?(?:aktualisiert|geändert|bearbeitet)|stand"
    r"|(?:dernière )?(?:mise? à jour|modification)|(?:última )?(?:actualización|atualização|modificación)"
    r"|actualizado(?: el)?|ultimo aggiornamento|最[終终后後]更新(?:日|于|时间)?|更新(?:日|于|时间)"
)
_STAMP = re.compile(
    rf"\W*(?:(?:this )?(?:page|article|document|site) (?:was )?)?"
    rf"(?:{_DONE})\W*{_WHEN}(?:by [\w .@-]{{1,40}})?"
    r"|(?:copyright|©)[ ©(c)]*\d{4}(?: ?[-–] ?\d{4})?(?: \D{0,60})?",
    re.IGNORECASE,
)
_COUNT = r"\d[\d,. ]{0,12}[km]?\+?"
_TALLIED = r"(?:page ?)?(?:view|visit(?:or)?|like|comment|share|star|fork|download|vote)s?"
_COUNTER = re.compile(
    rf"\W*(?:{_COUNT} ?{_TALLIED}|{_TALLIED}:? \(?{_COUNT}|(?:viewed|read|downloaded|shared) {_COUNT} ?times"
    rf"|{_COUNT} ?min(?:ute)?s? read|{_COUNT}(?:(?:out )?of {_COUNT})?(?:\w+ )?"
    r"(?:(?:found|find|rated) (?:this|it)(?: \w+)? (?:helpful|useful)|(?:liked?|viewed|read) this(?: \w+)?"
    r"|(?:are )?online(?: now)?))\W*",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r" [·•|—–] |(?<=[.!?]) (?<!\d\.\s)(?=[A-Z\d])")
_LONGEST = 120


def without_stamps(words: str, kind: str) -> str:
    # In a table or a list, a count or a date is data: what a plan includes, or when a key was changed.
    if kind not in ("paragraph", "notice"):
        return words
    parts = _BETWEEN.split(words)
    kept = [p for p in parts if len(p) > _LONGEST or not (_STAMP.fullmatch(p) or _COUNTER.fullmatch(p))]
    return words if len(kept) == len(parts) else " ".join(kept)
