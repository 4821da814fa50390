"""A table's rows as points in a space: what clustering and anomaly detection share."""
