"""Trains and scores the kinds of other packages."""
