"""Text to meaning: one tokeniser, values, scope, the models, and whether a passage states a claim."""
