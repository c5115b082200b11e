"""Schemathesis against the served OpenAPI document, on a store that has something for every route."""

import json
import os
import subprocess
import sys

from api.demo.nodes import simulated_nodes
from tests.compatibility.releases import RELEASES, recorded, unpack
from tests.rig.facilitator import Market, header
from tests.rig.shop import running_app
from tests.rig.world import QUESTIONS

# FUZZ_EXAMPLES=200 makes a long run, which also tries the edge of every constraint.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
)


def known_values():
    """Without them, the routes that take a hash would only ever say 404."""
    stored = recorded(RELEASES[-1])
    brief = next(reply for path, reply in stored.items() if path.startswith("/briefs/"))
    sha256 = brief["claims"][0]["evidence"][0]["body_sha256"]
    return f"""
        [[operations]]
        include-path = "/briefs/{{id}}/bodies/{{sha256}}"
        parameters = {{ id = "{brief["id"]}" }}
        [dictionaries.hashes]
        values = ["{sha256}"]
        [parameters]
        "path.sha256" = {{ dictionary = "hashes", probability = 0.5 }}
    """


def fuzz(client, folder, settings, paths=None, *more):
    (folder / "schemathesis.toml").write_text(settings)
    options = (
        ["--max-examples", EXAMPLES] if EXAMPLES else ["--max-examples", "12", "--phases", "examples,fuzzing"]
    )
    options += ["--seed", "402", "--checks", ",".join(CHECKS), "--no-color", *more]
    options += [
        "--request-timeout",
        "120",
        "--suppress-health-check",
        "too_slow",
    ]  # a busy machine is no fault
    options += [f"--include-path={path}" for path in paths or ()]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.url}/openapi.json", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    described = client.get("/openapi.json").json()["paths"]
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert f"Tested: {sum(len(described[path]) for path in paths or described)}" in result.stdout


def test_no_request_gets_a_server_error_or_a_reply_that_the_document_does_not_describe(tmp_path):
    with simulated_nodes() as chains, running_app(unpack(RELEASES[-1], tmp_path, chains=chains)) as client:
        fuzz(client, tmp_path, known_values())


def test_nor_does_one_to_a_paid_service(tmp_path):
    """A short run tries only the routes that payments change."""
    with simulated_nodes() as chains, Market() as market:
        sections = {"operator": {"token": "sesame"}, "limits": {"requests_per_minute": 0}, "chains": chains}
        config = unpack(RELEASES[-1], tmp_path, payment=market.settings(citation_price="$1"), **sections)
        with running_app(config) as client:
            buyer, challenge = market.buyer(), client.get("/brief").json()
            payments = [header(buyer.pay(challenge))["PAYMENT-SIGNATURE"] for _ in range(12)]
            settings = f"""{known_values()}
                "header.PAYMENT-SIGNATURE" = {{ dictionary = "payments", probability = 0.6 }}
                "query.q" = {{ dictionary = "questions", probability = 0.7 }}
                [dictionaries.payments]
                values = {json.dumps(payments)}
                [dictionaries.questions]
                values = {json.dumps(list(QUESTIONS))}
            """
            paths = ("/brief", "/citations", "/sales", "/freshness", "/.well-known/x402", "/premium-terms")
            fuzz(
                client, tmp_path, settings, None if EXAMPLES else paths, "-H", "Authorization: Bearer sesame"
            )
        assert buyer.spent == market.balance(market.seller) > 0
