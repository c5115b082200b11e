import json

import pytest
from jsonschema import Draft202012Validator, FormatChecker

from api.tools.preflight.assess import assess
from api.tools.preflight.captures import read_captures
from api.tools.preflight.model import Preflight
from api.tools.preflight.proposal import PROPOSAL_SCHEMA, read_proposal
from store import terms
from store.errors import SecondsourceError
from tests.rig.places import shared
from tests.rig.terms import BASE, OTHER, RESOURCE, SELLER, accept, capture, proposal

NOW = 1_800_000_000
REQUEST_ID = "00000000-0000-4000-8000-000000000000"
POLYGON = {"network": "eip155:137", "asset": "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"}
MATCH, OTHERWISE = "MATCH", "DIFFERENT_FROM_OBSERVED"
WITHIN, OUTSIDE = "WITHIN_OBSERVED_RANGE", "OUTSIDE_OBSERVED_RANGE"


def observe(store, *captures):
    terms.record(store, read_captures("\n".join(map(json.dumps, captures)), "captures", NOW))


def ask(store, *amount, **changes):
    proposed = read_proposal(proposal(*amount, **changes))
    return assess(proposed, terms.history(store, proposed.resource_url), NOW, REQUEST_ID).model_dump()


@pytest.mark.parametrize(
    ("accepts", "amount", "expected"),
    [
        ([accept(payTo=SELLER.lower())], "0.010000", (MATCH, MATCH, MATCH, WITHIN)),
        ([accept()], "0.010001", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept()], "0.009999", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept(payTo=OTHER)], "0.01", (MATCH, MATCH, OTHERWISE, WITHIN)),
        ([accept(asset=OTHER, extra={"name": "USDC"})], "0.01", (MATCH, OTHERWISE, MATCH, "UNKNOWN")),
        ([accept(**POLYGON)], "0.01", (OTHERWISE, MATCH, MATCH, WITHIN)),
        ([accept(scheme="upto")], "0.004", (MATCH, MATCH, MATCH, WITHIN)),
        ([accept(scheme="upto")], "0.010001", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept("9" * 30)], "9" * 24 + ".999999", (MATCH, MATCH, MATCH, WITHIN)),
        ([accept("9" * 30)], "9" * 24 + ".999998", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept("0")], "0", (MATCH, MATCH, MATCH, WITHIN)),
        ([accept("50000"), accept()], "0.01", (MATCH, MATCH, MATCH, WITHIN)),
        # Each part below is in some offer, but no one offer has them all.
        ([accept(), accept("50000")], "0.03", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept(payTo=OTHER), accept("50000")], "0.01", (MATCH, MATCH, MATCH, OUTSIDE)),
        ([accept(**POLYGON), accept(payTo=OTHER)], "0.01", (MATCH, MATCH, OTHERWISE, WITHIN)),
    ],
)
def test_whole_offers_are_compared_exactly(store, accepts, amount, expected):
    observe(store, capture(NOW, *accepts))
    reply = ask(store, amount)
    assert (
        tuple(map(reply["payment_term_comparisons"].get, ("network", "asset", "payTo", "amount"))) == expected
    )
    matches = expected == (MATCH, MATCH, MATCH, WITHIN)
    assert reply["result_state"] == ("HISTORICAL_CONTEXT" if matches else "MATERIAL_DIFFERENCE")
    assert bool(reply["material_findings"]) != matches


def test_only_the_latest_terms_count(store):
    observe(store, capture(NOW - 10, accept("100000000")))
    assert ask(store)["economic_history"]["history_change_state"] == "UNKNOWN"
    observe(store, capture(NOW - 20, accept("100000000")))
    assert ask(store)["economic_history"]["history_change_state"] == "NO_CHANGE_IN_CAPTURED_TERMS"
    observe(store, capture(NOW - 30, accept()))
    reply = ask(store)
    assert reply["result_state"] == "MATERIAL_DIFFERENCE"
    assert reply["economic_history"]["history_change_state"] == "CHANGE_OBSERVED"
    assert reply["payment_term_comparisons"]["observed_terms"] == {
        "networks": [BASE],
        "asset": "USDC",
        "amount_min": "100",
        "amount_max": "100",
        "payTo": SELLER,
    }


@pytest.mark.parametrize(("age", "state"), [(86400, "RECENT_SNAPSHOT"), (86401, "STALE")])
def test_a_recent_error_does_not_renew_old_terms(store, age, state):
    observe(store, capture(NOW - age, accept()), capture(NOW, status=503))
    reply = ask(store)
    assert (reply["evidence_freshness"]["state"], reply["evidence_freshness"]["age_seconds"]) == (state, age)
    assert reply["current_activity"]["last_reported_status"] == "503"
    assert "503" in reply["material_findings"][0]
    history = reply["economic_history"]
    assert (history["observation_count"], history["payment_term_observation_count"]) == (2, 1)


def test_missing_evidence_is_unknown(store):
    observe(store, capture(NOW, accept()), capture(NOW, accept(payTo=""), resource_url=f"{RESOURCE}/v2"))
    for url, match in [(f"{RESOURCE}/", "UNRESOLVED"), (f"{RESOURCE}/v2", "EXACT_RESOURCE")]:
        reply = ask(store, resource_url=url)
        assert (reply["result_state"], reply["match_status"]) == ("UNKNOWN", match)
        assert reply["payment_term_comparisons"]["payTo"] == "UNKNOWN"


@pytest.mark.parametrize("change", [{"network": "solana:main", "pay_to": "Payee"}, {"asset": "EURC"}])
def test_other_networks_and_assets_are_unsupported(store, change):
    assert ask(store, **change)["result_state"] == "UNSUPPORTED"
    observe(store, capture(NOW, accept()))
    reply = ask(store, **change)
    assert (reply["result_state"], reply["payment_term_comparisons"]["amount"]) == ("UNSUPPORTED", "UNKNOWN")


BAD_URLS = ["http://a.example/", "https://a.example/?", "https://a.example/#x", "https://u@a.example/"]
BAD_URLS += [
    "https://a.example/a b",
    "https://a.example:99999/",
    "https://[::/",
    "https://",
    "https://a.example/%",
]
BAD_URLS += [
    "https://localhost/",
    "https://127.0.0.1/",
    "https://127.1/",
    "https://[::1]/",
    "https://db.internal/",
]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("resource_url", [*BAD_URLS, "https://a.example/" + "x" * 2031]),
        ("pay_to", ["", "0x1234", SELLER + "\n", "x" * 129, None]),
        ("network", ["base", "EIP155:8453", f"{BASE}\n"]),
        ("asset", ["", "US DC"]),
        ("amount", [0.01, "1e3", "-1", "01", "1.", "0.0000001", "1\n", "1" * 25, "١"]),
    ],
)
def test_a_bad_proposal_names_its_field(field, values):
    for value in values:
        with pytest.raises(SecondsourceError) as caught:
            read_proposal(proposal() | {field: value})
        assert caught.value.code == f"invalid_{field}", value
        assert SELLER not in caught.value.message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "not valid JSON"),
        ("7", "an object"),
        ('{"status": 402}', "lacks resource_url"),
        (json.dumps(capture(NOW + 3600)), "in the future"),
        (json.dumps(capture(10**400)), "in the future"),
        (json.dumps(capture("03/04/2026")), "observed_at"),
        (json.dumps(capture("2026-02-30T00:00:00Z")), "observed_at"),
        (json.dumps(capture(NOW, status=True)), "status"),
        (json.dumps(capture(NOW, headers=[])), "headers"),
        (json.dumps(capture(NOW, resource_url="https://u:p@a.example/")), "credentials"),
    ],
    ids=range(10),
)
def test_a_bad_capture_names_its_line(line, words):
    with pytest.raises(SecondsourceError, match=f"captures, line 3.*{words}"):
        read_captures(f"{json.dumps(capture(NOW, accept()))}\n\n{line}\n", "captures", NOW)


def test_captures_are_read_as_other_tools_write_them():
    plain = capture(NOW, accept())
    forms = [
        plain | {"observed_at": "2027-01-15 09:00:00+01:00", "status": 402.0, "note": "a\u2028b"},
        plain | {"status": "402", "headers": None, "body": {"accepts": [accept()]}},
        plain
        | {"headers": {name.title(): [value] for name, value in plain["headers"].items()}, "body": None},
    ]
    expected = read_captures(json.dumps(plain), "", NOW) * 3
    assert (
        read_captures("\n".join(json.dumps(form, ensure_ascii=False) for form in forms), "", NOW) == expected
    )
    assert read_captures(json.dumps(forms, indent=2), "", NOW) == expected


def test_every_kind_of_reply_fits_the_specifications_schema(store):
    schemas = [json.loads(shared("specs/preflight-output.schema.json").read_text())]
    schemas.append(Preflight.model_json_schema(mode="serialization"))
    rows = list(map(json.loads, shared("payments/challenges.jsonl").read_text().splitlines()))
    urls = [f"{RESOURCE}/{row['id']}" for row in rows]
    observe(
        store, *(row | {"resource_url": url, "observed_at": 1e9} for row, url in zip(rows, urls, strict=True))
    )
    observe(
        store, capture(NOW, accept()), capture(NOW, accept(asset=OTHER), resource_url=f"{RESOURCE}/token")
    )
    terms.record(
        store, [terms.Observation(f"{RESOURCE}/old", "catalogue", RESOURCE, terms.UNDATED, NOW, None, ())]
    )
    urls += [RESOURCE, f"{RESOURCE}/token", f"{RESOURCE}/old", f"{RESOURCE}/never"]
    replies = [ask(store, resource_url=url, asset=asset) for url in urls for asset in ("USDC", "ETH")]
    assert len({reply["result_state"] for reply in replies}) == 4
    for schema in schemas:
        validator = Draft202012Validator(schema, format_checker=FormatChecker())
        for reply in replies:
            validator.validate(reply)


def test_the_input_schema_has_the_specifications_rules():
    def rules(schema):
        return {name: {**rule, "description": ""} for name, rule in schema["properties"].items()}

    assert rules(PROPOSAL_SCHEMA) == rules(
        json.loads(shared("specs/preflight-input.schema.json").read_text())
    )
