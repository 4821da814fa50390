"""Training for `clustering`: k-means and DBSCAN, and a profile of each cluster."""
