"""Watching a published model: drift, violations of its contract, and accuracy over time."""
