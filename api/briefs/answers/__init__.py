"""Find the confirmed facts that answer an x402 question."""
