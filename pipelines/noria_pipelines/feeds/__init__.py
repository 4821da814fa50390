"""Feeds: declared steps that turn what sources have landed into the versions of a dataset."""
