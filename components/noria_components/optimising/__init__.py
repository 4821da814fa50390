"""Makes a model smaller or faster, and reports how the result compares with its source."""
