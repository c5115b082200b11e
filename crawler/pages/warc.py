"""Export snapshots as WARC: each version's raw bytes, followed by the text that was hashed."""

import io
import os
from pathlib import Path
from typing import BinaryIO

from warcio.warcwriter import WARCWriter

from store import bodies, snapshots
from store.clock import iso
from store.database import Store
from store.errors import SecondsourceError


def export(store: Store, path: Path, *, latest_only: bool = False) -> int:
    """Returns the number of versions. The file appears whole or not at all, and replaces nothing."""
    if os.path.lexists(path):
        raise SecondsourceError("file_exists", f"{path} exists already; choose another name or remove it.")
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        file = unfinished.open("wb")
        try:
            with file:
                count = _write(store, file, path.name, latest_only)
            unfinished.rename(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise SecondsourceError("unwritable_file", f"Cannot write {path}: {error.strerror}.") from error
    return count


def _write(store: Store, file: BinaryIO, name: str, latest_only: bool) -> int:
    writer = WARCWriter(file, gzip=name.endswith(".gz"), warc_version="1.1")
    about = {"software": "secondsource", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record(ascii(name)[1:-1], about))

    def add(version: snapshots.Version, kind: str, content: bytes, media_type: str, **more: str) -> str:
        headers = {name.replace("_", "-"): value for name, value in more.items()}
        record = writer.create_warc_record(
            version.url,
            kind,
            io.BytesIO(content),
            len(content),
            warc_content_type=media_type,
            warc_headers_dict={"WARC-Date": iso(version.fetched_at), **headers},
        )
        writer.write_record(record)
        return str(record.rec_headers["WARC-Record-ID"])

    count = 0
    for version in snapshots.good_versions(store, latest_only=latest_only):
        # A resource, not a response: the HTTP headers are not kept, and must not be made up.
        raw = snapshots.raw(store, version)
        original = add(version, "resource", raw, version.content_type or "application/octet-stream")
        add(
            version,
            "conversion",
            bodies.read(store, "bodies", version.body_sha256) or b"",
            "text/plain; charset=utf-8",
            WARC_Refers_To=original,
            Secondsource_Body_SHA256=version.body_sha256,
            Secondsource_Extractor=version.extractor,
        )
        count += 1
    return count
