"""Calling a published model. Nothing here imports more than an HTTP client needs."""
