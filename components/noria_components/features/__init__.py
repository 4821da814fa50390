"""Shared features: joined to a table for training, and looked up by key for a call."""
