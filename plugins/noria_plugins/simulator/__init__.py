"""Replaying traces through the real placement and the real policies."""
