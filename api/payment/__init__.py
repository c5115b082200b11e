"""Sell results over x402: charged if and only if delivered."""
