import hashlib
import json
import unicodedata

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

from api.tools.citations.model import CitationOutput
from api.tools.citations.schema import packet_schema
from api.tools.citations.table import cite, delivered
from store.errors import SecondsourceError
from tests.api.tools.citations.packets import ROW, packet

SCHEMA = Draft202012Validator(packet_schema())
OUTPUT = Draft202012Validator(CitationOutput.model_json_schema(mode="serialization"))
steady = settings(max_examples=80, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def refusal(value):
    with pytest.raises(SecondsourceError) as caught:
        cite(value)
    return caught.value.as_json()


def canonical(value):
    """RFC 8785, for values with ASCII keys and no fractions."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def digest(value):
    return hashlib.sha256(canonical(value)).hexdigest()


def test_a_buyer_can_recompute_all_six_digests():
    rows = packet({"brandName": "Zoë 🌊"}, {"brandName": "Abc", "excerpt": 'He said "no".'})["rows"]
    output = delivered(cite({"schemaVersion": "1.0", "rows": rows}))
    OUTPUT.validate(output)
    report = output["report"]
    assert report.pop("resultDigest") == digest(report)
    assert report["citations"] == rows[::-1]
    assert report["inputDigest"] == digest({"schemaVersion": "1.0", "rows": rows[::-1]})
    for part in ("citations", "hostCounts", "sourceCounts"):
        assert report[f"{part}Digest"] == report["sourceEvidence"][f"{part}Digest"] == digest(report[part])
    assert report["markdownDigest"] == hashlib.sha256(report["citationMarkdown"].encode()).hexdigest()
    assert report["entityId"].endswith(report["inputDigest"])
    assert report["safeToAutomate"] is report["partial"] is False


def test_each_sort_key_outranks_the_next():
    late = {
        "observedAt": "2027-01-01T00:00:00Z",
        "brandName": "a",  # after "T" by code point, before it in a dictionary
        "eventType": "z",
        "sourceName": "Z",
        "sourceUrl": "https://z.example/",
        "evidenceId": "z",
    }
    report = cite(packet(*({field: value} for field, value in late.items()), {}))
    assert [row.evidence_id for row in report.citations] == ["e7", "z", "e5", "e4", "e3", "e2", "e1"]
    assert report.observed_at == late["observedAt"]


def test_hosts_fold_case_and_sources_do_not():
    urls = ["https://b.example/x", "https://B.example:443/x", "https://a.example/", "https://b.example/x"]
    report = cite(packet(*({"sourceUrl": url} for url in urls))).model_dump()
    assert report["hostCounts"] == [
        {"hostname": "a.example", "count": 1},
        {"hostname": "b.example", "count": 3},
    ]
    assert [tuple(source.values()) for source in report["sourceCounts"]] == [
        ("https://B.example:443/x", "b.example", 1),
        ("https://a.example/", "a.example", 1),
        ("https://b.example/x", "b.example", 2),
    ]


# Few values, so that rows often tie on the first keys.
tying_rows = st.fixed_dictionaries(
    {
        "observedAt": st.sampled_from(["2024-02-29T00:00:00Z", "2026-01-01T00:00:00Z"]),
        "brandName": st.sampled_from(["a", "A", "é", "🌊"]),
        "eventType": st.sampled_from(["x", "y"]),
        "sourceUrl": st.sampled_from(["https://a.example/", "https://A.example/", "https://b.example/"]),
        "excerpt": st.sampled_from(["one", "two"]),
    }
)


@seed(1)
@steady
@given(st.lists(tying_rows, min_size=2, max_size=12), st.randoms())
def test_the_order_of_rows_and_keys_never_changes_the_report(changes, random):
    original = packet(*changes)
    rows = [dict(random.sample(list(row.items()), len(row))) for row in original["rows"]]
    random.shuffle(rows)
    assert cite({**original, "rows": rows}).model_dump_json() == cite(original).model_dump_json()


markup = [
    "|",
    "\\",
    "<b>",
    "[a](b)",
    "![",
    "`",
    "*",
    "_",
    "__",
    "~~",
    "&amp;",
    "&#60;",
    "a",
    "é",
    " ",
    "1",
    ".",
]


@seed(2)
@settings(steady, max_examples=300)
@given(st.lists(st.sampled_from(markup), min_size=1, max_size=10).map("".join).map(str.strip).filter(bool))
def test_a_cell_renders_as_the_text_that_was_sent(text):
    markdown = cite(packet({"brandName": text, "excerpt": text})).citation_markdown
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    cells = [token.children for token in tokens if token.type == "inline"][7:]
    assert {child.type for cell in cells for child in cell} == {"text"}
    expected = {**ROW, "brandName": text, "excerpt": text}
    assert ["".join(child.content for child in cell) for cell in cells] == list(expected.values())


@pytest.mark.parametrize(
    "change",
    [
        {"evidenceId": "x" * 64, "eventType": "y" * 64, "brandName": "é" * 128, "sourceName": "🌊" * 128},
        {"excerpt": "🌊" * 2000},
        {"observedAt": "2000-02-29T23:59:59Z"},
        {"sourceUrl": "https://a.bc"},
        {"sourceUrl": "https://a.example/" + "p" * 2030},
        {"sourceUrl": "https://[2001:db8::1]:443/?to=a@b:1"},
        {"sourceUrl": "https://xn--mto-bmab.example/marées"},
    ],
)
def test_values_at_the_limits_are_kept_exactly(change):
    SCHEMA.validate(packet(change))
    assert cite(packet(change)).model_dump()["citations"] == packet(change)["rows"]


BAD_TEXT = ["", " a", "a\u00a0", "a\nb", "a\n", "a\tb", "a\x85b", "a\u2028b", "a\u202eb", None, 5, ["a"]]
BAD_URLS = ["http://a.example/", "https://u:p@a.example/", "https://@a.example/", "https://a.example/#"]
BAD_URLS += [
    "https://a.example:8443/",
    "https://a.example:/",
    "https://a.b",
    "https:///a.example",
    "https://é.example",
]
BAD_URLS += [
    "https://a.example\\@b.example",
    "https://a.example/a b",
    "https://a..example",
    "javascript:alert(1)",
]
BAD_TIMES = ["2026-13-01T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01T00:00:60Z", "2026-01-01T00:00:00.0Z"]
BAD_TIMES += ["2026-01-01T00:00:00+00:00", "２０２６-01-01T00:00:00Z", "2026-01-01"]
IN_THE_SCHEMA = {
    "excerpt": [*BAD_TEXT, "x" * 2001],
    "brandName": [*BAD_TEXT, "x" * 129],
    "sourceName": ["x" * 129],
    "evidenceId": ["a b", "é", "x" * 65, {}],
    "eventType": ["a b", "x" * 65],
    "observedAt": BAD_TIMES,
    "sourceUrl": [*BAD_URLS, "https://a.example/" + "p" * 2031],
}
ONLY_AT_RUN_TIME = {
    "excerpt": [unicodedata.normalize("NFD", "café"), "half \ud83c"],
    "observedAt": ["2026-02-29T00:00:00Z", "1900-02-29T00:00:00Z", "2026-04-31T00:00:00Z"],
    "sourceUrl": ["https://999.1.1.1/", "https://0x7f.1/", "https://[1:2:3]/"],
}
CODES = {"excerpt": "invalid_excerpt", "observedAt": "invalid_observed_at", "sourceUrl": "invalid_source_url"}


@pytest.mark.parametrize("field", IN_THE_SCHEMA)
def test_a_bad_value_names_its_row_and_field(field):
    for value in IN_THE_SCHEMA[field] + ONLY_AT_RUN_TIME.get(field, []):
        error = refusal(packet({}, {field: value}))
        assert (error["error"], error["row"], error["field"]) == (
            CODES.get(field, "invalid_row_shape"),
            2,
            field,
        )
        assert error["message"].startswith(f"Row 2: {field} ")
        assert SCHEMA.is_valid(packet({field: value})) == (value not in IN_THE_SCHEMA[field]), value


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ([ROW], "invalid_input_shape"),
        ({"rows": [ROW]}, "invalid_input_shape"),
        ({**packet(), "more": 1}, "invalid_input_shape"),
        ({**packet(), "rows": {"0": ROW}}, "invalid_input_shape"),
        ({**packet(), "schemaVersion": 1.0}, "invalid_schema_version"),
        ({**packet(), "rows": []}, "invalid_row_count"),
        (packet(*[{}] * 101), "invalid_row_count"),
        ({**packet(), "rows": ["text"]}, "invalid_row_shape"),
        ({**packet(), "rows": [{"evidenceId": "a"}]}, "invalid_row_shape"),
        (packet({"note": "x"}), "invalid_row_shape"),
        (packet({}, {"evidenceId": "e1"}), "duplicate_evidence_id"),
        (packet(*[{"excerpt": "€" * 2000}] * 22), "input_too_large"),
        (packet(*[{"excerpt": "x" * 2000}] * 16), "output_too_large"),
    ],
)
def test_the_failure_catalogue(value, code):
    error = refusal(value)
    assert error.pop("error") == error["run"]["fatalError"] == error["terminal"]["code"] == code
    assert (error["status"], error["report"], error["run"]["deliveredRowCount"]) == ("error", None, 0)
    OUTPUT.validate({key: error[key] for key in ("status", "report", "delivery", "terminal", "run")})


def test_the_markdown_has_its_own_limit():
    assert "Markdown" in refusal(packet(*[{"excerpt": "|" * 2000}] * 13))["message"]


def test_the_report_may_fill_64_kib_and_no_more():
    def padded(extra):
        # An excerpt is in the report twice, so its size moves in steps of two.
        return packet(*[{"excerpt": "x" * 2000}] * 13, {"excerpt": "x" * 1900}, {"excerpt": "x" * extra})

    room = 64 * 1024 - len(canonical(cite(padded(1)).model_dump()))
    assert 64 * 1024 - len(canonical(cite(padded(1 + room // 2)).model_dump())) in (0, 1)
    assert refusal(padded(2 + room // 2))["error"] == "output_too_large"


def test_a_hundred_rows_fit_and_the_receipt_counts_them():
    run = delivered(cite(packet(*[{}] * 100)))["run"]
    assert run["input"]["requestedCount"] == run["input"]["uniqueCount"] == run["successfulCount"] == 100
    assert (run["status"], run["freeRowCount"], run["paidRowCount"], run["replaySafe"]) == (
        "COMPLETE",
        1,
        0,
        False,
    )


def test_a_failed_receipt_counts_the_ids():
    run = refusal(packet({}, {}, {"evidenceId": "e1"}, {"evidenceId": "no good"}))["run"]
    assert run["input"] == {"requestedCount": 4, "uniqueCount": 2, "duplicateCount": 1, "invalidCount": 1}
    assert (run["status"], run["unattemptedCount"], run["partial"], run["replaySafe"]) == (
        "FAILED",
        4,
        True,
        True,
    )


def test_a_password_is_not_repeated():
    assert "hunter2" not in json.dumps(refusal(packet({"sourceUrl": "https://u:hunter2@a.example/"})))
