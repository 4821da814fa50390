"""Clusters, nodes and quotas: what there is, and who uses it."""
