"""Labelling rounds in Label Studio."""
