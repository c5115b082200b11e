import pytest

from crawler.reading.same import compare, supports
from tests.evaluation import DATA, rows
from tests.rig.library import joined

PAIRS = [row for path in sorted(DATA.glob("pairs*.jsonl")) for row in rows(path)]


def test_no_false_pair_is_joined():
    assert [(row["a"], row["b"]) for row in PAIRS if not row["same"] and joined(row["a"], row["b"])] == []


@pytest.mark.parametrize(
    ("source", "claim", "reason"),
    [
        ("The relay MAY log tickets.", "The relay MUST log tickets.", "MUST"),
        ("The salt is 32 bits long.", "The salt is 32 bytes long.", "'byte'"),
        ("The client pays the server.", "The server pays the client.", "who does what"),
        ("The relay logs tickets if asked.", "The relay logs tickets.", "condition"),
    ],
)
def test_a_refusal_says_why(source, claim, reason):
    verdict = supports(source, claim)
    assert not verdict.same and reason in verdict.reason


def test_a_source_may_say_more_than_its_claim_but_not_less():
    short, long = "The relay signs each manifest.", "The relay signs each manifest and files a copy."
    assert supports(long, short).same
    assert not supports(short, long).same and not compare(short, long).same
