"""Runs inside Label Studio's environment, with this folder on the path. Nothing here imports Noria."""
