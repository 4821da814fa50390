"""Runs code that nobody vouches for: users' scripts, their packages, and models that are programs."""
