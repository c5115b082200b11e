"""No accuracy figure may drop below the level in docs/facts.md."""

import asyncio

from tests.evaluation import evaluate
from tests.rig.places import shared

# Right answers, and wrong answers that passed.
ANSWERS = {
    "spec": (38, 1),
    "spec-more": (52, 0),
    "spec-dev": (75, 1),
    "spec-last": (26, 0),
    "spec-wide": (52, 1),
    "spec-facts": (55, 0),
}
TRUE_PAIRS = {"pairs": 24, "pairs-more": 22}
NEVER = ("pass", "false pairs joined", "out of scope let in")


def test_the_figures_hold():
    scores = asyncio.run(evaluate(shared("corpus/x402")))
    for name, (right, wrong) in ANSWERS.items():
        assert scores[name, "pass with a right answer"].hits >= right, name
        assert len(scores[name, "passing briefs that are right"].misses) <= wrong, name
    for name, least in TRUE_PAIRS.items():
        assert scores[name, "true pairs joined"].hits >= least, name
    faults = {key: score.misses for key, score in scores.items() if key[1] in NEVER}
    assert len(faults) == 9 and not any(faults.values()), faults
    assert scores["scope", "routed correctly"].misses == []
