"""Scenes: each is one business problem, and owns one registered model."""
