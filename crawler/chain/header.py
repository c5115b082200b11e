"""Read a block header, and recompute its hash from its fields."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from eth_hash.auto import keccak

from store.blocks import MAX_BLOCK, HeaderCheck, Reply

# In hashing order, with each field's size in bytes. Forks only append.
_INTEGER, _ANY_SIZE = "integer", "any size"
_FIELDS: dict[str, int | str] = {
    "parentHash": 32,
    "sha3Uncles": 32,
    "miner": 20,
    "stateRoot": 32,
    "transactionsRoot": 32,
    "receiptsRoot": 32,
    "logsBloom": 256,
    "difficulty": _INTEGER,
    "number": _INTEGER,
    "gasLimit": _INTEGER,
    "gasUsed": _INTEGER,
    "timestamp": _INTEGER,
    "extraData": _ANY_SIZE,
    "mixHash": 32,
    "nonce": 8,
    "baseFeePerGas": _INTEGER,
    "withdrawalsRoot": 32,
    "blobGasUsed": _INTEGER,
    "excessBlobGas": _INTEGER,
    "parentBeaconBlockRoot": 32,
    "requestsHash": 32,
    "blockAccessListHash": 32,
    "slotNumber": _INTEGER,
}
_ORIGINAL_FIELDS = 15
# Nodes send these beside the header.
_NOT_HASHED = {"hash", "size", "totalDifficulty", "timestampMs", "milliTimestamp", "author", "l1BlockNumber"}
_LAST_TIMESTAMP = 2**35

_QUANTITY = re.compile(r"0x[0-9a-fA-F]{1,64}")
_WORD = re.compile(r"0x[0-9a-fA-F]{64}")


def quantity(text: object) -> int:
    if not isinstance(text, str) or not _QUANTITY.fullmatch(text):
        raise ValueError("not a hexadecimal number")
    return int(text, 16)


def word(text: object) -> str:
    """Exactly 32 bytes. In particular "0x", which a lagging node sends, is not zero."""
    if not isinstance(text, str) or not _WORD.fullmatch(text):
        raise ValueError("not 32 bytes")
    return text.lower()


def read_header(block: object, operator: str, now: float) -> Reply:
    """Raises ValueError for what is not a block."""
    if not isinstance(block, dict):
        raise ValueError("not a block")
    number, timestamp = quantity(block.get("number")), quantity(block.get("timestamp"))
    if number > MAX_BLOCK or timestamp > _LAST_TIMESTAMP:
        raise ValueError("out of range")
    base_fee = block.get("baseFeePerGas")
    return Reply(
        operator=operator,
        number=number,
        hash=word(block.get("hash")),
        parent=word(block.get("parentHash")),
        timestamp=timestamp,
        base_fee=None if base_fee is None else quantity(base_fee),
        gas_limit=quantity(block.get("gasLimit")),
        usdc_supply=None,
        header_check=check_header(block),
        header_at=now,
        supply_at=None,
    )


def check_header(block: Mapping[str, Any]) -> HeaderCheck:
    with suppress(ValueError):
        if header_hash(block) == word(block.get("hash")):
            return "verified"
    # A fork that adds a field changes every hash, and may reshape other fields. That must not stop readings.
    unknown = (value for name, value in block.items() if name not in _FIELDS and name not in _NOT_HASHED)
    from_a_fork = any(isinstance(value, str) and value.startswith("0x") for value in unknown)
    return "unchecked" if from_a_fork else "failed"


def header_hash(block: Mapping[str, Any]) -> str:
    """keccak(rlp(fields)). Raises ValueError for a field that is malformed or missing."""
    import rlp  # late, because commands that only read the store come through this module

    fields: list[bytes] = []
    for position, (name, size) in enumerate(_FIELDS.items()):
        text = block.get(name)
        if text is None and position >= _ORIGINAL_FIELDS:
            continue
        # RLP has no names: with a field left out, the next could pose as it under the same hash.
        if len(fields) != position:
            raise ValueError(f"a field before {name} is missing")
        fields.append(_field_bytes(text, size))
    return "0x" + keccak(rlp.encode(fields, infer_serializer=False)).hex()


def _field_bytes(text: object, size: int | str) -> bytes:
    if size == _INTEGER:
        return quantity(text).to_bytes(32).lstrip(b"\0")
    if not isinstance(text, str) or not text.startswith("0x"):
        raise ValueError("not hexadecimal")
    raw = bytes.fromhex(text[2:])
    if size not in (_ANY_SIZE, len(raw)):
        raise ValueError("wrong size")
    return raw
