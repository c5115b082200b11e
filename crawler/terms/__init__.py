"""Collect the payment terms that x402 resources ask."""
