"""Training for `anomaly-detection`, on tables and on series, with no labels or with a few."""
