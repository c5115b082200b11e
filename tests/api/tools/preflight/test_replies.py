"""What the command takes beyond the strict proposal."""

import json

import pytest

from api.tools.preflight._replies import look_up_file
from api.tools.preflight.assess import look_up
from api.tools.preflight.captures import read_captures
from store import terms
from store.errors import SecondsourceError
from tests.rig.terms import OTHER, RESOURCE, USDC, accept, capture, header, proposal


@pytest.fixture
def seen(store):
    terms.record(store, read_captures(json.dumps(capture(1e9, accept())), "captures", 2e9))
    return store


def body(*accepts, url=RESOURCE):
    return json.dumps({"x402Version": 2, "resource": {"url": url}, "accepts": accepts})


def reply(text, status="HTTP/1.1 402 Payment Required", **headers):
    return "\n".join([status, *(f"{name}: {value}" for name, value in headers.items()), "", text])


V1 = accept(None, network="base", maxAmountRequired="10000", resource=RESOURCE)


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (reply(body(accept())), "HISTORICAL_CONTEXT"),
        (body(accept()), "HISTORICAL_CONTEXT"),
        (reply(json.dumps({"x402Version": 1, "accepts": [V1]})), "HISTORICAL_CONTEXT"),
        (
            reply(reply(body(accept()), "HTTP/2 402 "), "HTTP/1.1 302 Found", Location="/"),
            "HISTORICAL_CONTEXT",
        ),
        (reply(body(accept(), url=f"{RESOURCE}?q=tide")), "HISTORICAL_CONTEXT"),
        (json.dumps(proposal(asset=USDC.lower())), "HISTORICAL_CONTEXT"),
        (reply(body(accept("20000"))), "MATERIAL_DIFFERENCE"),
        (reply(body(accept(), accept(payTo=OTHER))), "MATERIAL_DIFFERENCE"),
        (reply(body(accept(asset="USDC"))), "UNSUPPORTED"),
        (json.dumps(proposal(asset=OTHER)), "UNSUPPORTED"),
        (reply(body(accept(), url=f"{RESOURCE}s")), "UNKNOWN"),
    ],
    ids=range(11),
)
def test_a_saved_reply_or_a_contract_address_is_compared(seen, text, state):
    assert look_up_file(seen, text, "reply").result_state == state


def test_the_headers_terms_decide_and_url_names_the_resource(seen):
    text = reply(body(accept()), **header(accept("20000")))
    assert look_up_file(seen, text, "reply", RESOURCE).result_state == "MATERIAL_DIFFERENCE"
    with pytest.raises(SecondsourceError, match="--url"):
        look_up_file(seen, text, "reply")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (reply("{}", "HTTP/2 200"), "status 200"),
        (reply("{}"), "no readable x402 offer"),
        ("Pay!", "curl -si"),
    ],
)
def test_a_file_without_terms_says_why(seen, text, words):
    with pytest.raises(SecondsourceError, match=words):
        look_up_file(seen, text, "reply")


def test_the_strict_contract_says_what_to_send_instead(seen):
    with pytest.raises(SecondsourceError, match=f"send {RESOURCE} instead"):
        look_up(seen, proposal(resource_url=f"{RESOURCE}?q=tide"))
    by_contract = look_up(seen, proposal(asset=USDC))
    assert by_contract.result_state == "UNSUPPORTED"
    assert 'send "USDC"' in by_contract.material_findings[-1]
