"""The citation table, the fact-checker and the payment preflight."""
