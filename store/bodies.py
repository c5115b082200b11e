"""Bodies, layouts and raw bytes: addressed by SHA-256, compressed against the version before."""

import hashlib
import zlib
from typing import Literal, NamedTuple

from store.database import Store
from store.errors import StoreError

Table = Literal["bodies", "layouts", "raws"]
TABLES: tuple[Table, ...] = ("bodies", "layouts", "raws")

# Bounds the cost of a read, and how much one damaged row can take with it.
MAX_DEPTH = 12
# zlib looks back 32 KiB, so each piece is primed with only the matching stretch of the base.
_PIECE = 16384
# The default, 6, is slower and saves little. Only matching against a base repays a harder search.
_LEVEL_ALONE, _LEVEL_PRIMED = 2, 4


class Packed(NamedTuple):
    table: Table
    sha256: str
    base: str | None
    depth: int
    data: bytes


def body(store: Store, sha256: str) -> str | None:
    content = read(store, "bodies", sha256)
    return None if content is None else content.decode()


def pack(store: Store, table: Table, content: bytes, base: str | None = None) -> Packed:
    """Compress for `put`. It is a step of its own so that the write lock is not held meanwhile."""
    row = store.row(f"SELECT depth FROM {table} WHERE sha256 = ?", [base]) if base else None
    primer = _intact(store, table, base) if base and row and row["depth"] < MAX_DEPTH else None
    pieces, level = [], _LEVEL_PRIMED if primer else _LEVEL_ALONE
    for start in range(0, len(content), _PIECE):
        compressor = zlib.compressobj(level, zdict=_stretch(primer or b"", start))
        pieces.append(compressor.compress(content[start : start + _PIECE]) + compressor.flush())
    sha256 = hashlib.sha256(content).hexdigest()
    if row and primer:
        return Packed(table, sha256, base, row["depth"] + 1, b"".join(pieces))
    return Packed(table, sha256, None, 0, b"".join(pieces))


def put(store: Store, packed: Packed) -> str:
    with store.write() as db:
        db.conn.execute(f"INSERT OR IGNORE INTO {packed.table} VALUES (?, ?, ?, ?)", packed[1:])
    return packed.sha256


def read(store: Store, table: Table, sha256: str) -> bytes | None:
    """None if it was never stored. What comes back has been checked against its hash."""
    content = _intact(store, table, sha256) if sha256.isascii() else None
    if (
        content is None
        and sha256.isascii()
        and store.row(f"SELECT 1 FROM {table} WHERE sha256 = ?", [sha256])
    ):
        problem = f"The store {store.path} is damaged: {sha256} in {table} does not match its hash."
        raise StoreError("store_corrupt", f"{problem} Restore it from a backup.")
    return content


def damaged(store: Store) -> list[str]:
    """The hashes of the bodies, layouts and raw pages that no longer match them."""
    return [
        row["sha256"]
        for table in TABLES
        for row in store.rows(f"SELECT sha256 FROM {table}")
        if _intact(store, table, row["sha256"]) is None
    ]


def _intact(store: Store, table: Table, sha256: str) -> bytes | None:
    chain: list[bytes] = []
    link: str | None = sha256
    while link is not None:
        row = store.row(f"SELECT base, data FROM {table} WHERE sha256 = ?", [link])
        if row is None or len(chain) > MAX_DEPTH or not isinstance(row["data"], bytes):
            return None
        chain.append(row["data"])
        link = row["base"]
    content = b""
    try:
        for data in reversed(chain):
            content = _unpack(data, content)
    except zlib.error:
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def _unpack(data: bytes, primer: bytes) -> bytes:
    pieces: list[bytes] = []
    while data:
        decompressor = zlib.decompressobj(zdict=_stretch(primer, len(pieces) * _PIECE))
        pieces.append(decompressor.decompress(data, 2 * _PIECE))
        data = decompressor.unused_data
    return b"".join(pieces)


def _stretch(primer: bytes, start: int) -> bytes:
    return primer[max(0, start - _PIECE // 2) : start + _PIECE * 3 // 2]
