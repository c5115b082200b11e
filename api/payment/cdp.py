"""Coinbase's facilitator wants a fresh JWT, signed with a CDP API key, for each request."""

import base64
import secrets
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePrivateKey
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from store.errors import ConfigError

KEY_ID, KEY_SECRET = "CDP_API_KEY_ID", "CDP_API_KEY_SECRET"
LOWEST_PRICE = 1000  # atomic units; it calls a smaller payment an invalid payload
_HOST = "api.cdp.coinbase.com"
_TOKEN_SECONDS = 120


class CdpKey:
    """An API key. It cannot move funds from `pay_to`, and it is not a wallet key."""

    def __init__(self, key_id: str, secret: str) -> None:
        self._id = key_id
        self._key = _private_key(secret)

    def headers(self, method: str, url: str) -> dict[str, str]:
        parts, now = urlsplit(url), int(time.time())
        claims = {
            "sub": self._id,
            "iss": "cdp",
            "aud": ["cdp_service"],
            "nbf": now,
            "exp": now + _TOKEN_SECONDS,
            "uris": [f"{method} {parts.netloc}{parts.path}"],
        }
        algorithm = "EdDSA" if isinstance(self._key, Ed25519PrivateKey) else "ES256"
        token = jwt.encode(claims, self._key, algorithm, {"kid": self._id, "nonce": secrets.token_hex(16)})
        return {"Authorization": f"Bearer {token}"}


def is_coinbase(facilitator_url: str) -> bool:
    return urlsplit(facilitator_url).hostname == _HOST


def key_for(facilitator_url: str, environment: Mapping[str, str]) -> CdpKey | None:
    """The key in the environment, if any. Coinbase's own host cannot be used without one."""
    values = {name: environment.get(name, "").strip() for name in (KEY_ID, KEY_SECRET)}
    missing = [name for name, value in values.items() if not value]
    if not missing:
        return CdpKey(values[KEY_ID], values[KEY_SECRET])
    if is_coinbase(facilitator_url):
        raise ConfigError(f"Coinbase's facilitator needs {' and '.join(missing)} in the environment.")
    return None


def _private_key(secret: str) -> Ed25519PrivateKey | EllipticCurvePrivateKey:
    key: object = None
    try:
        if "-----BEGIN" in secret:
            # Environment files often hold a PEM key on one line, with its breaks written as \n.
            key = load_pem_private_key(secret.replace("\\n", "\n").encode(), None)
        elif len(pair := base64.b64decode(secret, validate=True)) == 64:
            key = Ed25519PrivateKey.from_private_bytes(pair[:32])
    except (ValueError, TypeError, UnsupportedAlgorithm):
        pass
    if isinstance(key, Ed25519PrivateKey):
        return key
    if isinstance(key, EllipticCurvePrivateKey) and isinstance(key.curve, SECP256R1):
        return key
    raise ConfigError(f"{KEY_SECRET} is not a CDP API key: expected Ed25519 in base64, or P-256 in PEM.")
