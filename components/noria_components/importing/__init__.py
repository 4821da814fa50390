"""Turns a model from another framework into a model folder, and proves that it answers the same."""
