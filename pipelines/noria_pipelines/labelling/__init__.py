"""Labelling: the catalogue, assignments, and their rounds in Label Studio."""
