"""Checks that a machine computes what it should. They need no installation."""
