import json

import pytest

from api.demo.nodes import SimulatedChain
from crawler.chain.header import check_header, read_header
from tests.rig.places import shared

OUTSIDE_THE_HEADER = ("size", "totalDifficulty", "uncles")


@pytest.fixture
def block():
    return SimulatedChain("base", live=False).blocks[-1]


def assert_each_field_counts(block):
    assert check_header(block) == "verified"
    for name in block.keys() - OUTSIDE_THE_HEADER:
        text = block[name]
        altered = "0x01" if text == "0x" else text[:-1] + ("1" if text[-1] != "1" else "2")
        assert check_header({**block, name: altered}) == "failed", name
        assert check_header({key: value for key, value in block.items() if key != name}) == "failed", name


def test_real_headers_verify_and_fail_with_any_field_altered():
    paths = list(shared("blocks").glob("*/*.json"))
    assert len(paths) >= 16
    for path in paths:
        assert_each_field_counts(json.loads(path.read_text()))


def test_a_simulated_header_fails_with_any_field_altered(block):
    assert_each_field_counts(block)


def test_one_field_cannot_pose_as_another(block):
    block["blockAccessListHash"] = block.pop("requestsHash")
    assert check_header(block) == "failed"


def test_only_an_unknown_field_excuses_a_wrong_hash(block):
    assert check_header({**block, "vendorNote": "0x01"}) == "verified"
    forged = {**block, "baseFeePerGas": "0x1"}
    assert check_header({**forged, "futureRoot": "0x01"}) == "unchecked"
    assert check_header({**block, "futureRoot": "0x01", "logsBloom": "0x"}) == "unchecked"
    assert check_header({**forged, "timestampMs": "0x01", "transactions": [], "size": "0x1"}) == "failed"


@pytest.mark.parametrize(
    "change",
    [{"hash": None}, {"number": 5}, {"number": hex(2**63)}, {"timestamp": hex(2**60)}, {"gasLimit": "0x-1"}],
)
def test_a_malformed_block_is_no_reply(block, change):
    with pytest.raises(ValueError):
        read_header({**block, **change}, "a", 0)
