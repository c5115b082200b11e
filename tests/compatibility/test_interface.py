from tests.compatibility.interface import PINNED, names


def test_no_public_name_has_gone(tmp_path):
    pinned = set(PINNED.read_text().splitlines())
    assert {"command ask --json", "route GET /brief", "reply GET /brief claims.evidence.quote"} <= pinned
    assert sorted(pinned - names(tmp_path)) == []
