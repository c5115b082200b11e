"""The fact-checker: its verdicts on labelled sentences, a draft's time, and briefs while it works.

WiCE was labelled by people for Kamoi, Goyal, Rodriguez and Durrett (2023). Its even rows were used for
tuning, and its odd rows were not.
"""

import json
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api.demo.nodes import simulated_nodes
from api.tools.factcheck.check import check
from api.tools.factcheck.loading import inline
from tests.bench._meters import Client, cost, percentile
from tests.bench._site import DELAY, configure, origin, wait_until_following
from tests.bench.busy import latencies
from tests.bench.rows import Row, ratio_row, size_row
from tests.rig.places import ROOT, shared
from tests.rig.processes import COMMAND, serving, write_config

WORDS, SOURCES = 1000, 5


def _lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _wice():
    rows = _lines(shared("wice/dev.jsonl"))
    return [(row["label"] == "supported", row["claim"], "\n".join(row["evidence"])) for row in rows]


def _news():
    return [
        (label == "faithful", claim, story["source"])
        for story in _lines(ROOT / "tests/data/factcheck-news.jsonl")
        for label in ("faithful", "unfaithful")
        for claim in story[label]
    ]


def _copies(cases):
    """From each page, the middle one of its whole sentences."""
    for page in dict.fromkeys(page for _, _, page in cases):
        whole = [
            line for line in page.split("\n") if re.fullmatch(r'["“A-Z](?:\S+ ){7,60}\S+[.!?]["”]?', line)
        ]
        if whole:
            yield True, whole[len(whole) // 2], page


def _issues(case):
    findings = check(f"{case[1]} [1]", [inline("1", case[2])])
    assert findings.models, findings.notice
    return {issue.issue_type for issue in findings.issues}


def _share(work, hits, least=None, most=None):
    share = 100 * sum(hits) / len(hits)
    target, met = (f"{least}% or more", share >= least) if least else ("", None)
    target, met = (f"{most}% or less", share <= most) if most else (target, met)
    return Row(work, f"{sum(hits)} of {len(hits)}, {share:.0f}%", "", target, met)


def _verdicts(name, cases, least):
    true, false = ([_issues(case) for case in cases if case[0] is side] for side in (True, False))
    return [
        _share(f"{name}: faithful, passed", [not found for found in true], least),
        _share(f"{name}: faithful, called wrong", [bool(found - {"UNSUPPORTED"}) for found in true], most=5),
        _share(f"{name}: unfaithful, caught", [bool(found) for found in false], 90),
    ]


def accuracy():
    wice = _wice()
    return [
        *_verdicts("WiCE, held out", wice[1::2], 35),
        *_verdicts("WiCE, tuned on", wice[::2], 35),
        *_verdicts("News", _news(), 80),
        _share("Copied sentences, passed", [not _issues(case) for case in _copies(wice[1::2])]),
    ]


def _draft(pages):
    """Supported claims, all in other words than their sources'. Each source is several pages."""
    text, sources = "", [""] * SOURCES
    for place, (_, claim, page) in enumerate(case for case in _wice() if case[0] and len(case[2]) < pages):
        if len(text.split()) - place < WORDS:
            text += f"{claim.strip()} [{place % SOURCES + 1}]\n\n"
            sources[place % SOURCES] += f"{page}\n\n"
        else:
            break
    return text, sources


def draft_time():
    text, sources = _draft(30_000)
    with tempfile.TemporaryDirectory() as folder:
        command = [COMMAND, "--config", write_config(folder), "check", "draft.md", "--json"]
        Path(folder, "draft.md").write_text(text, "utf-8")
        for place, source in enumerate(sources):
            Path(folder, f"s{place}.txt").write_text(source, "utf-8")
            command += ["--source", f"s{place}.txt"]
        started = time.monotonic()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds = time.monotonic() - started
    assert json.loads(done.stdout).get("models"), done.stderr
    work = f"Checking {WORDS:,} words against {sum(len(one.split()) for one in sources):,} in five sources"
    return [size_row(work, seconds, "s", 30)]


def briefs_beside():
    text, sources = _draft(5_000)
    body = json.dumps(
        {"text": text, "sources": [{"id": id, "text": one} for id, one in enumerate(sources, 1)]}
    )
    with tempfile.TemporaryDirectory() as folder, origin() as site, simulated_nodes() as chains:
        site.publish()
        config = configure(folder, site, chains=chains)
        cost(COMMAND, "--config", config, "crawl")
        site.answer_in(DELAY)
        with serving(config) as server, ThreadPoolExecutor(1) as pool, Client(server.url) as client:
            wait_until_following(server)
            checking = pool.submit(client.send, "POST", "/factcheck", body)
            busy = latencies(server, checking.done)[0]
            assert checking.result().status == 200, checking.result()
            end = time.monotonic() + checking.result().ms / 1000
            idle = latencies(server, lambda: time.monotonic() > end)[0]
    work = f"x402 brief during a fact-check, p95 of {len(busy):,}"
    return [ratio_row(work, percentile(busy, 95), percentile(idle, 95), "ms", "idle", 2)]


def measure():
    return [*accuracy(), *draft_time(), *briefs_beside()]
