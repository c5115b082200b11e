import subprocess
import sys

import pytest

from tests.rig.places import ROOT

PARSE = """
import json, sys
assert "py_ecc" in sys.modules
try:
    json.loads("[" * 200_000)
except RecursionError:
    print(sys.getrecursionlimit())
"""


@pytest.mark.parametrize("imports", ["crawler, py_ecc", "py_ecc, crawler", "api, py_ecc", "api.payment.gate"])
def test_deep_json_is_an_error_and_not_a_crash_whatever_the_import_order(imports):
    command = [sys.executable, "-c", f"import {imports}{PARSE}"]
    child = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (child.returncode, child.stdout) == (0, "1000\n"), child.stderr
