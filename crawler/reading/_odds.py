"""Turn signals into a chance, by weights that `python -m tests.fitting` fitted to labelled examples."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Signals = dict[str, float]


def chance(decision: str, signals: Mapping[str, float]) -> float:
    weights = _weights()[decision]
    return 1 / (
        1 + math.exp(-weights["base"] - sum(weights[name] * value for name, value in signals.items()))
    )


def log_odds(chance: float) -> float:
    bounded = min(max(chance, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(
        (files("crawler.reading") / "_weights.json").read_bytes()
    )
    return weights
