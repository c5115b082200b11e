"""Schemathesis against the served OpenAPI document, on a store that has something for every route."""

import os
import subprocess
import sys

from api.demo.nodes import simulated_nodes
from tests.compatibility.releases import RELEASES, recorded, unpack
from tests.rig.shop import running_app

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


def test_no_request_gets_a_server_error_or_a_reply_that_the_document_does_not_describe(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(known_values())
    options = (
        ["--max-examples", EXAMPLES] if EXAMPLES else ["--max-examples", "12", "--phases", "examples,fuzzing"]
    )
    options += ["--seed", "402", "--checks", ",".join(CHECKS), "--no-color"]
    options += [
        "--request-timeout",
        "120",
        "--suppress-health-check",
        "too_slow",
    ]  # a busy machine is no fault
    with simulated_nodes() as chains, running_app(unpack(RELEASES[-1], tmp_path, chains=chains)) as client:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.url}/openapi.json", *options]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        operations = sum(map(len, client.get("/openapi.json").json()["paths"].values()))
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert f"Tested: {operations}" in result.stdout
