"""Bytes to text, for every file, request, listing and page."""

from contextlib import suppress

_KNOWN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(raw: bytes, otherwise: str = "cp1252", errors: str = "replace") -> str:
    """UTF-8, UTF-16 or UTF-32, without its byte order mark. Any other bytes are read as `otherwise`."""
    # chardet keeps 30 MiB of language tables once it has run, so the usual case does without it.
    if b"\0" not in raw:
        with suppress(UnicodeDecodeError):
            return raw.decode(otherwise if raw.isascii() else "utf-8-sig")
    import chardet  # charset-normalizer is no substitute: it misreads some short, valid UTF-8

    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_KNOWN)["encoding"] or ""
    return raw.decode(found if found.lower().startswith("utf") else otherwise, errors)
