"""Read a brief that nobody has vouched for."""

import json
import re
from typing import Any

from pydantic import ValidationError

from api.briefs.model import Brief
from store.errors import SecondsourceError

# Well above what the contract allows, which is judged later. These only bound the fetching.
MAX_CLAIMS = 16
MAX_EVIDENCE = 64
MAX_BRIEF_CHARS = 200_000


def read_brief(value: Any, name: str) -> Brief:
    """Also takes the 422 reply that holds a failed brief."""
    if isinstance(value, dict) and "claims" not in value and isinstance(value.get("brief"), dict):
        value = value["brief"]
    if not isinstance(value, dict) or value.get("schema") != "brief-verified/1":
        raise _invalid(name, 'it must be a JSON object whose schema is "brief-verified/1"')
    text = json.dumps(value, ensure_ascii=False)
    if len(text) > MAX_BRIEF_CHARS:
        raise _invalid(name, f"it has {len(text):,} characters, and the limit is {MAX_BRIEF_CHARS:,}")
    try:
        brief = Brief.model_validate_json(text, strict=True)
    except ValidationError as error:
        problem = error.errors()[0]
        raise _invalid(name, f"{'.'.join(map(str, problem['loc']))}: {problem['msg'][:200]}") from error
    if len(brief.claims) > MAX_CLAIMS or sum(len(claim.evidence) for claim in brief.claims) > MAX_EVIDENCE:
        raise _invalid(name, f"it has more than {MAX_CLAIMS} claims or {MAX_EVIDENCE} pieces of evidence")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", brief.id):
        raise _invalid(name, "id: only letters, digits, - and _ are allowed, up to 128")
    return brief


def _invalid(name: str, problem: str) -> SecondsourceError:
    return SecondsourceError("invalid_brief", f"{name} is not a brief: {problem}.")
