"""The [payment] section, and Coinbase's API keys."""

import base64
import os

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from api.config import load
from api.payment import cdp
from api.payment.offer import Offer
from api.payment.settings import dollars
from store.errors import ConfigError
from tests.api.payment.buying import ask, sign
from tests.rig.processes import free_port, run, write_config

GOOD = {
    "pay_to": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
    "facilitator_url": "http://127.0.0.1:9/",
    "public_url": "https://briefs.example/",
}


@pytest.mark.parametrize(
    ("price", "atomic", "shown"),
    [
        ("$1.00", 10**6, "$1.00"),
        ("0.000001", 1, "$0.000001"),
        (0.1, 10**5, "$0.10"),
        (12, 12 * 10**6, "$12.00"),
    ],
)
def test_prices_are_exact(tmp_path, price, atomic, shown):
    payment = load(write_config(tmp_path, payment={**GOOD, "price": price})).payment
    assert (payment.price, dollars(payment.price)) == (atomic, shown)
    assert payment.public_url == "https://briefs.example"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("facilitator_url", None),
        ("facilitator_url", "facilitator.example"),
        ("public_url", None),
        ("public_url", "https://briefs.example/?key=5ec2e7"),
        ("rpc_url", "wss://node.example/5ec2e7"),
        ("pay_to", "0x" + "5ec2e700" * 8),
        ("pay_to", "0x" + "00" * 20),
        ("pay_to", GOOD["pay_to"][:-1] + "4"),
        *(("price", price) for price in ("$0", "-1", "$0.0000001", "1,00", "€1", True)),
        ("network", "base"),
        ("failed_per_day", 0),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_repeated(tmp_path, key, value):
    section = {name: item for name, item in {**GOOD, key: value}.items() if item is not None}
    with pytest.raises(ConfigError, match=rf"payment\.{key}") as raised:
        load(write_config(tmp_path, payment=section))
    assert "5ec2e7" not in raised.value.message


def test_a_description_that_coinbase_would_reject_is_refused():
    with pytest.raises(ValueError, match="500"):
        Offer("item", 1, "x" * 501, "GET", "/item", "item")


def ed25519_key():
    key = ed25519.Ed25519PrivateKey.generate()
    secret = base64.b64encode(key.private_bytes_raw() + key.public_key().public_bytes_raw()).decode()
    return key, secret, "EdDSA"


def p256_key():
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.PrivateFormat.TraditionalOpenSSL
    pem = key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
    return key, pem.decode().replace("\n", "\\n"), "ES256"


@pytest.mark.parametrize("make_key", [ed25519_key, p256_key])
def test_each_facilitator_request_has_its_own_token(open_shop, market, buyer, monkeypatch, make_key):
    key, secret, algorithm = make_key()
    monkeypatch.setenv("CDP_API_KEY_ID", "key-1")
    monkeypatch.setenv("CDP_API_KEY_SECRET", secret)
    shop = open_shop(facilitator_url=f"{market.url}/platform/v2/x402")
    assert ask(shop, sign(shop, buyer)).status_code == 200
    base = market.url.removeprefix("http://") + "/platform/v2/x402"
    uris = []
    for call in market.calls:
        token = call.headers["authorization"].removeprefix("Bearer ")
        claims = jwt.decode(
            token, key.public_key(), [algorithm], audience="cdp_service", issuer="cdp", leeway=600
        )
        assert (claims["sub"], claims["exp"] - claims["nbf"]) == ("key-1", 120)
        assert jwt.get_unverified_header(token)["kid"] == "key-1"
        uris += claims["uris"]
    assert uris == [f"GET {base}/supported", f"POST {base}/verify", f"POST {base}/settle"]


def test_missing_and_malformed_keys_are_named():
    assert cdp.key_for("http://127.0.0.1:9", {}) is None
    with pytest.raises(ConfigError, match="needs CDP_API_KEY_SECRET"):
        cdp.key_for("https://api.cdp.coinbase.com/platform/v2/x402", {"CDP_API_KEY_ID": "key-1"})
    for secret in ("5ec2e7", "5ec2e7é", "-----BEGIN 5ec2e7"):
        with pytest.raises(ConfigError, match="CDP_API_KEY_SECRET") as raised:
            cdp.key_for("http://127.0.0.1:9", {"CDP_API_KEY_ID": "key-1", "CDP_API_KEY_SECRET": secret})
        assert "5ec2e7" not in raised.value.message


def test_serve_refuses_to_start_with_a_malformed_key(tmp_path):
    environment = {**os.environ, "CDP_API_KEY_ID": "key-1", "CDP_API_KEY_SECRET": "5ec2e7"}
    ended = run(write_config(tmp_path, payment=GOOD), "serve", "--port", free_port(), env=environment)
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False)
    assert "CDP_API_KEY_SECRET" in ended.stderr
