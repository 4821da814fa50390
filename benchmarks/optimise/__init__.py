"""Importing, converting and shrinking models."""
