"""Where records come from and where answers go: folders, S3, SQL, pushes and Redis streams."""
