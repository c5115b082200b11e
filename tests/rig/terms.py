"""Offers, 402 replies and proposals for the preflight's tests."""

import base64
import json

BASE = "eip155:8453"
USDC = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
SELLER = "0x" + "Ab" * 20
OTHER = "0x" + "cd" * 20
RESOURCE = "https://tides.example/forecast"


def accept(amount="10000", **changes):
    return {"scheme": "exact", "network": BASE, "asset": USDC, "payTo": SELLER, "amount": amount, **changes}


def header(*accepts):
    document = json.dumps({"x402Version": 2, "accepts": accepts})
    return {"payment-required": base64.b64encode(document.encode()).decode()}


def capture(observed_at, *accepts, **changes):
    reply = {"status": 402, "headers": header(*accepts), "body": "{}"}
    return {"resource_url": RESOURCE, "observed_at": observed_at, **reply, **changes}


def proposal(amount="0.01", **changes):
    terms = {"pay_to": SELLER, "network": BASE, "asset": "USDC", "amount": amount}
    return {"resource_url": RESOURCE, **terms, **changes}
