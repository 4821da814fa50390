"""Learns where objects are in images, and what they are."""
