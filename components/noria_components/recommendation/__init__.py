"""Learns which items go together from a table of interactions."""
