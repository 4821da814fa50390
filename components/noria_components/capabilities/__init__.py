"""Ready-made models: a card, a row, an answer and an adapter each. `records` has a worked example."""
