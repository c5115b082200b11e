"""Date stamps and counters: what a page says of its own upkeep and its readers, not of its subject.

Such a sentence has no other words, since "The limit was updated to 30" and "100 views a day" are facts.
"""

import re

_MONTH = (
    r"(?:jan|ene|feb|f[eé]v|m[aä]r|apr|a[bv]r|ma[iy]|ju[nli]|aug|a[go][oû]|sep|o[ck]t|nov|d[eéi][cz])"
    r"(?:t?|[a-zé]{0,3}(?:ary|ar|ch|il|ust|ber|bre|bro|ier|ero|let)|[eysz]|[iz]?o|[in])"
)
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday|now"
_CLOCK = r"(?:second|sec|minute|min|hour|hr|day|week|month|year)s?|ms|am|pm|utc|gmt|[a-z]{1,2}[sd]t|uhr"
_DATE = re.compile(
    rf"\b(?:{_MONTH}|{_DAY}|ago)\b|\d[-/.]\d\d?[-/.]\d|\d:\d\d|\d[年月]|\b(?:19|20)\d\d\b|generated in \d"
)
_DONE = (
    r"updated?|modified|edit(?:ed)?|revised|reviewed|generated|buil[dt]|published|posted|refreshed|changed?"
    r"|checked|synced|retrieved|created|aktualisiert|geändert|bearbeitet|stand|jour|modification|aggiornamento"
    r"|actualizad[oa]|actualización|atualizado|atualização|modificación|(?:最[終终后後])?更新(?:日|于|时间)?"
)
_TALLIED = (
    r"(?:(?:page)?view|visit(?:or)?|reader|like|comment|share|star|fork|download|vote|hit|follower|clap)s?"
    r"|repl(?:y|ies)|view(?:ed|ing)|liked|downloaded|shared|read(?:ing)?|helpful|useful|hilfreich"
    r"|said|yes|online|👍|👎"
)
_LINKING = r"this|page|article|document|post|site|was|has|been|and|of|on|in|last|total|so|far"
_IN_A_STAMP = (
    rf"{_DONE}|{_MONTH}|{_DAY}|{_CLOCK}|ago|just|about|an?|at|st|nd|rd|th|[tzhmd年月日]|zuletzt|um|dernière"
    r"|mise?|à|le|de|el|em|última|ultimo"
)
_IN_A_COUNTER = (
    rf"{_TALLIED}|[km]|people|person|users?|developers?|customers?|you|are|is|number|times?|min(?:ute)?s?|out|f[io]u?nds?"
    r"|rated|it|answer|no|now|today|week|month|personen|fanden|das|dies"
)
_WORD = re.compile(r"[^\W\d_]+|[👍👎]")
_AUTHOR = re.compile(
    r"\b[Bb]y (?:@?[\w.-]+)(?: (?![Oo]n\b)[A-Z][\w.-]*){0,2}|\b(?:from )?commit [0-9a-f]{7,40}"
)
_COPYRIGHT = re.compile(r"((?i:copyright|©)[ ©(c)]*)\d{4}(?: ?[-–] ?\d{4})?")
_BETWEEN = re.compile(r" [·•|—–] |(?<=[.!?]) (?<!\d\.\s)(?<!\b[A-Z][a-z]{2}\.\s)(?=[A-Z\d])")
_LONGEST = 120


def without_stamps(words: str, kind: str) -> str:
    if kind == "code":
        return words
    # In a table or a list, a count or a date is data: what a plan includes, or when a key was changed.
    if kind not in ("paragraph", "notice"):
        return "" if re.match(r"(?i)\W*(?:last|this page)\b", words) and _is_upkeep(words) else words
    parts = _BETWEEN.split(words := _COPYRIGHT.sub(r"\1", words))
    kept = [part for part in parts if not _is_upkeep(part)]
    return words if len(kept) == len(parts) else " ".join(kept)


def _is_upkeep(sentence: str) -> bool:
    if len(sentence) > _LONGEST:
        return False
    words = _WORD.findall(plain := _AUTHOR.sub("", sentence).lower())
    stamp = _DATE.search(plain) and any(re.fullmatch(_DONE, word) for word in words)
    counter = re.search(r"\d", plain) and any(re.fullmatch(_TALLIED, word) for word in words)
    allowed = "|".join([_LINKING, *[_IN_A_STAMP] * bool(stamp), *[_IN_A_COUNTER] * bool(counter)])
    return bool(stamp or counter) and all(re.fullmatch(allowed, word) for word in words)
