"""Which source each of a draft's numbers, footnotes and links stands for."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from api.tools.factcheck._drafts.formats import LINK, Row
from api.tools.factcheck._drafts.sources import Source, file_name, is_address
from crawler.web import addresses

MARK = re.compile(r" ?\[(\^[^\]\s]{1,64}|[0-9]{1,3}(?: ?[,;–-] ?[0-9]{1,3})*)\]")
_ENTRY = re.compile(
    r"(?:- )?\[\^?(?P<label>(?<=\^)[^\]\s]+|[0-9]+)\](?P<colon>:)?|(?P<number>[0-9]+)[.)]? |- "
)
_LIST_TITLE = re.compile(
    r"(?:# )?(?:references?|sources?|citations|bibliography|works cited|(?:foot|end)?notes):?", re.IGNORECASE
)
_FILE = re.compile(r"\w\.(?:pdf|html?|md|txt)\b", re.IGNORECASE)


def labels(mark: str) -> list[str]:
    if mark.startswith("^"):
        return [mark[1:]]
    spans = [[int(end) for end in re.findall("[0-9]+", part)] for part in re.split("[,;]", mark)]
    return [str(number) for span in spans for number in range(min(span), max(span) + 1)]


def take_notes(paragraphs: list[list[Row]]) -> tuple[list[list[Row]], dict[str, str]]:
    """The prose, and apart from it the footnotes and the list of references, by label."""
    prose: list[list[Row]] = []
    notes: dict[str, str] = {}
    cited: set[str] = set()
    listing = False
    for paragraph in paragraphs:
        label = ""
        prose.append([])
        for row in paragraph:
            if _LIST_TITLE.fullmatch(row.text) and row is paragraph[0]:
                listing = True
                continue
            listing = listing and not row.text.startswith("#")
            entry = _ENTRY.match(row.text)
            own = entry["label"] or entry["number"] if entry else None
            rest = row.text[entry.end() if entry else 0 :]
            points = bool(LINK.search(rest) or _FILE.search(rest)) and not MARK.search(rest)
            # A wrapped line may begin with a citation, and is no note.
            bracketed = entry and entry["label"] and (entry["colon"] or (points and not prose[-1]))
            if bracketed or (listing and not prose[-1] and (own in cited or points)):
                label = own or label * (entry is None) or f"line {row.line}"
                notes[label] = f"{notes.get(label, '')} {rest}"
            elif label:
                notes[label] += f" {row.text}"
            else:
                prose[-1].append(row)
                cited.update(one for mark in MARK.findall(row.text) for one in labels(mark))
    return list(filter(None, prose)), notes


def linked(target: str, sources: Sequence[Source]) -> Source | None:
    """The source at this address, or else the one file that has its name."""
    if (url := addresses.normal(target)) is not None:
        for source in sources:
            if source.url and source.url.rstrip("/") == url.rstrip("/"):
                return source
    name = file_name(target).casefold()
    files = [source for source in sources if not source.url and Path(source.given).name.casefold() == name]
    if len(files) > 1:
        files = [source for source in files if Path(source.given).match(target.lstrip("./"))]
    return files[0] if len(files) == 1 else None


def resolve(cited: Sequence[str], notes: dict[str, str], sources: Sequence[Source]) -> dict[str, Source]:
    """By what a label's note names, and failing that by the order of the sources."""
    found = {label: source for label in cited if (source := _named_by(label, notes.get(label, ""), sources))}
    claimed = set(found.values())
    for place, label in enumerate(cited):
        note = notes.get(label, "")
        index = int(label) - 1 if re.fullmatch("[0-9]{1,3}", label) else place
        source = sources[0] if len(sources) == 1 and note else dict(enumerate(sources)).get(index)
        if re.match(r"\W*ibid\b", note, re.IGNORECASE) and place:
            source = found.get(cited[place - 1])
        elif source and (_FILE.search(note) or LINK.search(note)):
            # The note names something else, which can be this source only as a page that was saved.
            saved = not source.url and any(is_address(target) for _, target in LINK.findall(note))
            source = source if saved and source not in claimed else None
        elif source in claimed and len(sources) > 1 and note:
            source = None
        if source:
            found.setdefault(label, source)
    return found


def _named_by(label: str, note: str, sources: Sequence[Source]) -> Source | None:
    for _, target in LINK.findall(note):
        if source := linked(target, sources):
            return source
    words = _words(LINK.sub(r"\1", f"{label} {note}"))
    # By the whole file name, or else by its stem: "Annual report, p. 4" is annual-report.pdf.
    paths = {source: Path(source.given) for source in sources if not source.url}
    names = {source: _words(path.name if _FILE.search(note) else path.stem) for source, path in paths.items()}
    fitting = [source for source, name in names.items() if len(name) > 3 and f" {name} " in f" {words} "]
    return max(fitting, key=lambda source: len(names[source]), default=None)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unquote(text).casefold()))
