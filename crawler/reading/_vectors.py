"""Passages as vectors of 384 bytes, and which lie near which."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crawler.reading.models import Models

_SCALE = 400  # no part of a unit vector of this model comes near a third
_WIDTH = 384
_SLICE = 8192


def embed(models: Models, texts: Sequence[str]) -> list[bytes]:
    rounded = np.clip(np.rint(models.embed(texts) * _SCALE), -127, 127).astype(np.int8)
    return [row.tobytes() for row in rounded]


def cosine(a: bytes, b: bytes) -> float:
    return float(np.frombuffer(a, np.int8).astype(np.int32) @ np.frombuffer(b, np.int8)) / _SCALE**2


class Vectors:
    def __init__(self, rows: Sequence[tuple[int, bytes]]) -> None:
        self.ids = [id for id, _ in rows]
        self.places = {id: place for place, id in enumerate(self.ids)}
        self._matrix = np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(-1, _WIDTH)

    def __getitem__(self, id: int) -> bytes:
        return bytes(self._matrix[self.places[id]].tobytes())

    def cosines(self, vectors: Sequence[bytes]) -> NDArray[np.float32]:
        """A row for each of these. The sums are of small integers, so they are the same on any machine."""
        asked = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, _WIDTH).astype(np.float32)
        found = np.empty((len(asked), len(self.ids)), np.float32)
        for start in range(0, len(self.ids), _SLICE):
            found[:, start : start + _SLICE] = (
                asked @ self._matrix[start : start + _SLICE].astype(np.float32).T
            )
        found /= _SCALE**2
        return found

    def nearest(self, scores: NDArray[np.float32], least: float, limit: int) -> list[int]:
        places = np.flatnonzero(scores >= least)
        return [self.ids[place] for place in places[np.argsort(-scores[places], kind="stable")[:limit]]]
