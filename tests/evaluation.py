"""`make evaluate`: score the real pipeline on the x402 documents and the model-labelled question sets."""

import argparse
import asyncio
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from api.briefs.routing import route
from crawler.reading.models import load
from crawler.reading.settings import ModelSettings
from store.errors import SecondsourceError
from tests.rig.library import crawled, joined
from tests.rig.places import ROOT, SHARED
from tests.rig.publisher import Publisher

DATA = ROOT / "tests" / "data"


class Score(NamedTuple):
    hits: int
    of: int
    misses: list


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def is_right(row, answer):
    found = [bool(re.search(pattern, answer, re.IGNORECASE)) for pattern in (*row["answer"], *row["not"])]
    return found == [True] * len(row["answer"]) + [False] * len(row["not"])


def score(results, *, counting=True):
    """`results` are (whether it holds, description). With `counting` off, those that hold are the faults."""
    return Score(
        sum(holds for holds, _ in results),
        len(results),
        [what for holds, what in results if holds != counting],
    )


async def ask(service, row):
    """Whether the brief passed, and its answer or why not."""
    try:
        brief = await service.briefs.answer(row["q"])
    except SecondsourceError as refusal:
        return False, refusal.code
    return brief.status == "pass", brief.fail_reasons[0] if brief.fail_reasons else brief.answer


async def real(service, path):
    """For a set whose rows say how many documents answer them, and what other claims are about."""
    found = defaultdict(list)
    for row in (row for row in rows(path) if not row.get("twins")):
        try:
            brief = await service.briefs.answer(row["q"])
            passed, texts = brief.status == "pass", [claim.text for claim in brief.claims]
        except SecondsourceError:
            passed, texts = False, []
        right = [bool(row["answer"]) and is_right(row, text) for text in texts]
        said = f"{row['q']} -> {texts[0] if passed else 'no pass'}"
        if row["support"] == "two":
            found["pass with a right answer"].append((passed and right[0], said))
        if row["support"] == "none":
            found["pass"].append((passed, said))
        if passed:
            found["passing briefs that are right"].append((right[0], said))
            found["other claims on the subject"] += [
                (bool(re.search(row["about"], text, re.IGNORECASE)), f"{row['q']} -> {text}")
                for text in texts[1:]
            ]
        elif row["support"] != "none":
            found["failed briefs that show it"].append((any(right), said))
    return {(path.stem, name): score(results, counting=name != "pass") for name, results in found.items()}


def routed(question, store):
    try:
        return route(question, None, store).type
    except SecondsourceError:
        return "refuse"


async def evaluate(corpus, questions=DATA):
    """Each measure's Score, by set. The models read if they are installed."""
    scores, models = {}, load(ModelSettings())
    with Publisher() as publisher, tempfile.TemporaryDirectory() as folder:
        publisher.serve_folder(corpus)
        async with crawled(folder, sources=[publisher.source()]) as service:
            for path in sorted(questions.glob("spec*.jsonl")):
                asked = [(row, *await ask(service, row)) for row in rows(path)]
                marked = [
                    (passed, passed and is_right(row, said), f"{row['q']} -> {said}")
                    for row, passed, said in asked
                ]
                scores[path.stem, "pass with a right answer"] = score([result[1:] for result in marked])
                scores[path.stem, "passing briefs that are right"] = score([r[1:] for r in marked if r[0]])
            for path in sorted(questions.glob("unanswerable*.jsonl")):
                asked = [(row, *await ask(service, row)) for row in rows(path)]
                scores[path.stem, "pass"] = score(
                    [(passed, f"{row['q']} -> {said}") for row, passed, said in asked], counting=False
                )
            for path in sorted(questions.glob("real*.jsonl")):
                scores |= await real(service, path) if "pairs" not in path.stem else {}
            for path in sorted(questions.glob("scope*.jsonl")):
                results = [(routed(row["q"], service.store), row["expect"], row["q"]) for row in rows(path)]
                scores[path.stem, "routed correctly"] = score(
                    [(got == expected, q) for got, expected, q in results]
                )
                scores[path.stem, "out of scope let in"] = score(
                    [(got != "refuse", q) for got, expected, q in results if expected == "refuse"],
                    counting=False,
                )
    for path in sorted(questions.glob("*pairs*.jsonl")):
        for same in (False, True):
            results = [
                (joined(r["a"], r["b"], models), f"{r['a']} // {r['b']}")
                for r in rows(path)
                if r["same"] == same
            ]
            scores[path.stem, f"{str(same).lower()} pairs joined"] = score(results, counting=same)
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, default=SHARED / "corpus" / "x402", help="a checkout of the x402 repository"
    )
    parser.add_argument("--questions", type=Path, default=DATA, help="a folder of question sets")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    options = parser.parse_args()
    if not options.corpus.is_dir():
        parser.error(
            f"{options.corpus} is not a folder; give a checkout of the x402 repository with --corpus"
        )
    for (name, measure), result in asyncio.run(evaluate(options.corpus, options.questions)).items():
        print(
            f"{name:20} {measure:30} {result.hits:4} of {result.of:<4} {result.hits / (result.of or 1):.1%}"
        )
        for miss in result.misses if options.misses else ():
            print(f"    {miss}")


if __name__ == "__main__":
    main()
