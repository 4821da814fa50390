"""Learns to read lines and pages of text."""
