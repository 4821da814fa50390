"""The models that a search finds, beside those of the specialists."""
