"""Listing, installing and removing ready-made capabilities."""
