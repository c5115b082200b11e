"""Counts, spans and times as reports and alerts write them."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds:.0f} s"


def when(stamp: str | None) -> str:
    """An ISO time, to the minute."""
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp else "never"
