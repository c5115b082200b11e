ROW = {
    "evidenceId": "e1",
    "brandName": "Tide Tables",
    "eventType": "price_change",
    "observedAt": "2026-03-09T14:05:00Z",
    "sourceName": "Pricing page",
    "sourceUrl": "https://tides.example/pricing",
    "excerpt": "A forecast costs 0.02 USDC.",
}


def packet(*changes):
    """One row for each dict of changes, each with its own ID."""
    rows = [{**ROW, "evidenceId": f"e{number}", **change} for number, change in enumerate(changes or [{}], 1)]
    return {"schemaVersion": "1.0", "rows": rows}
