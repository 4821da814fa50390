"""Datasets: files on their way in, versions in DVC, and contracts."""
