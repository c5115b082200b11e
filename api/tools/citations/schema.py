"""The packet's JSON Schema, built from the limits that `packet.validate` applies."""

from typing import Any

from api.tools.citations import packet

_TRIMMED = f"[^{packet.SPACE}](?:.*[^{packet.SPACE}])?"
_FIELDS = {
    "evidenceId": (packet.TOKEN, "Your own ID for the row, used once in the packet."),
    "brandName": (_TRIMMED, "What the evidence is about, as you call it."),
    "eventType": (packet.TOKEN, "Your own category."),
    "observedAt": (packet.TIME, "When you saw it, in UTC, to the second."),
    "sourceName": (_TRIMMED, "What you call the source."),
    "sourceUrl": (packet.URL, "HTTPS on port 443, with no credentials or fragment. It is never opened."),
    "excerpt": (_TRIMMED, "The cited text, on one line."),
}


def packet_schema() -> dict[str, Any]:
    fields = {
        name: {
            "type": "string",
            "description": description,
            "minLength": packet.LENGTHS[name][0],
            "maxLength": packet.LENGTHS[name][1],
            "pattern": f"^{pattern}$",
            "not": {"pattern": packet.CONTROL},
        }
        for name, (pattern, description) in _FIELDS.items()
    }
    rows = {"type": "array", "minItems": 1, "maxItems": packet.MAX_ROWS, "items": _closed(fields)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Citation packet",
        "description": "The service also checks NFC, real dates and addresses, unique IDs and byte limits.",
        **_closed({"schemaVersion": {"type": "string", "const": packet.VERSION}, "rows": rows}),
    }


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
