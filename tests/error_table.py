"""`python -m tests.error_table`: bring the table in docs/errors.md up to date.

Codes and statuses come from the source. A cause is written in the table, and is kept.
"""

import re

from tests.compatibility.error_codes import statuses
from tests.rig.places import ROOT

PAGE = ROOT / "docs" / "errors.md"
UNEXPLAINED = "(write the cause here)"
_HEAD = "| `error` | Status | Cause |\n|---|---|---|\n"
# api.http.responses names the framework's errors after their status, so no literal holds this one.
_FRAMEWORK = {"method_not_allowed": {405}}


def generated(page, checkout=ROOT):
    introduction, _, table = page.partition(_HEAD)
    causes = dict(re.findall(r"^\| `(\w+)` \|[^|]*\| (.+) \|$", table, re.MULTILINE))
    rows = (
        f"| `{code}` | {', '.join(map(str, sorted(numbers)))} | {causes.get(code, UNEXPLAINED)} |\n"
        for code, numbers in sorted((_FRAMEWORK | statuses(checkout)).items())
    )
    return introduction + _HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page := generated(PAGE.read_text("utf-8")), "utf-8")
    print("".join(line for line in page.splitlines(keepends=True) if UNEXPLAINED in line), end="")
