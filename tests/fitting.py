"""`python -m tests.fitting`: fit the weights in crawler/reading/_weights.json to model-labelled examples.

The label files in tests/data/fitting name passages of the x402 documents by their hashes.
"""

import argparse
import asyncio
import json
import re
import tempfile
import zlib
from collections import Counter

import numpy as np
import xxhash

from api.briefs.answers import _beside, _signals, search
from api.briefs.answers._retrieval import Retrieval
from api.briefs.answers.candidates import index_of
from api.briefs.answers.question import understand
from crawler.facts import _seconding
from crawler.facts._plan import Plan
from crawler.reading import _cuts
from crawler.reading._vectors import cosine, embed
from crawler.reading.models import load
from crawler.reading.settings import ModelSettings
from crawler.text.extract import extract
from store import facts
from tests.evaluation import DATA, is_right, rows
from tests.rig.library import OFFICIAL, crawled
from tests.rig.places import ROOT, SHARED
from tests.rig.publisher import Publisher

WEIGHTS = ROOT / "crawler" / "reading" / "_weights.json"
FOLDS = 5
# By corpus: how much each example counts, and the questions. April's are close to the pages' own words.
APRIL = "spec spec-wide spec-last spec-more unanswerable unanswerable-wide unanswerable-dev unanswerable-near"
QUESTIONS = {
    "x402-august": (1, [SHARED / "questions" / "real.jsonl", DATA / "fitting" / "questions.jsonl"]),
    "x402": (0.3, [DATA / f"{name}.jsonl" for name in APRIL.split()]),
}


def digest(*parts):
    return xxhash.xxh32_hexdigest("\n".join(parts).encode())


def passages(corpus):
    files = {f"{OFFICIAL.allow[0]}{path.relative_to(corpus)}": path for path in sorted(corpus.rglob("*.md*"))}
    texts = {url: extract(path.read_bytes(), "text/markdown", url) for url, path in files.items()}
    plan = Plan([(url, OFFICIAL, 0) for url in texts], texts.__getitem__, [OFFICIAL], {})
    return [mention for found in plan.read.values() for mention in found]


def stated(corpus, models):
    """Each example is its signals, its label, a name that keeps like ones in one fold, and its weight."""
    named = {
        digest(mention.url.split("/", 3)[3], wording): (mention, wording)
        for mention in passages(corpus)
        for wording in _cuts.cuts(mention.statement.text)
    }
    for row in rows(DATA / "fitting" / "stated.jsonl"):
        if row["claim"] in named and row["second"] in named:
            (claim, wording), (second, _) = named[row["claim"]], named[row["second"]]
            closeness = cosine(*embed(models, [*map(_seconding.embedded, (claim, second))]))
            pair = _seconding.screen(claim, wording, second, (OFFICIAL, OFFICIAL), closeness)
            if not isinstance(pair, str) and (signals := _seconding.read_with([pair], models)[0]):
                yield signals, row["states"], claim.text, 1


def answers(store, models, corpus, examples):
    """Adds to the examples of "answers" and of "bears". A label overrules a question's patterns."""
    weight, files = QUESTIONS[corpus]
    labels = {row["pair"]: row["answers"] for row in rows(DATA / "fitting" / "answers.jsonl")}
    index = index_of(store, facts.fingerprint(store))
    for row in (row for path in files for row in rows(path) if not row.get("twins")):
        query, group = understand(row["q"], store), row.get("fact", row["q"])
        found, right = Retrieval(query, index, models), []
        for option, signals in _signals.shortlist(found, search._ruled(query, index))[0]:
            text = option.fit.seconds[0].text
            label = labels.get(digest(row["q"], text), bool(row.get("answer")) and is_right(row, text))
            examples["answers"].append((signals, label, group, weight))
            right += [option.fit] * label
        for fit, signals in _beside.beside(found, right[0]) if right and "about" in row else ():
            examples["bears"].append(
                (signals, bool(re.search(row["about"], fit.seconds[0].text, re.I)), group, 1)
            )


async def asked(models):
    examples = {"answers": [], "bears": []}
    for corpus in QUESTIONS:
        with Publisher() as publisher, tempfile.TemporaryDirectory() as folder:
            publisher.serve_folder(SHARED / "corpus" / corpus)
            async with crawled(folder, sources=[publisher.source()]) as service:
                answers(service.store, models, corpus, examples)
    return examples


def logistic(x, y, counts):
    """Newton's method, with a penalty on all weights but the base."""
    weights, penalty = np.zeros(x.shape[1]), np.diag([1e-6] + [1.0] * (x.shape[1] - 1))
    for _ in range(30):
        chances = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (counts * chances * (1 - chances))) @ x + penalty
        weights += np.linalg.solve(curvature, x.T @ (counts * (y - chances)) - penalty @ weights)
    return weights


def fit(decision, examples):
    """Writes the weights, and prints how each fold does by weights that were fitted without it."""
    signals, labels, groups, counts = zip(*examples, strict=True)
    names = list(signals[0])
    x = np.array([[1, *(each[name] for name in names)] for each in signals], float)
    y, counts, chances = np.array(labels, float), np.array(counts, float), np.zeros(len(labels))
    folds = np.array([zlib.crc32(group.encode()) % FOLDS for group in groups])
    for held in (folds == fold for fold in range(FOLDS)):
        chances[held] = 1 / (1 + np.exp(-x[held] @ logistic(x[~held], y[~held], counts[~held])))
    for least in (0.9, 0.8, 0.7, 0.6, 0.5):
        held = Counter(y[chances >= least])
        print(f"{decision}: at {least} or more, {held[1]} are right and {held[0]} wrong, of {len(y)}")
    fitted = dict(zip(["base", *names], logistic(x, y, counts).round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | {decision: fitted}, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["pairs", "questions"], help="pairs first: the index depends on them")
    options = parser.parse_args()
    if not (models := load(ModelSettings())):
        parser.error("run `secondsource models` first")
    if options.what == "pairs":
        fit("stated", stated(SHARED / "corpus" / "x402-august", models))
    else:
        for decision, examples in asyncio.run(asked(models)).items():
            fit(decision, examples)


if __name__ == "__main__":
    main()
