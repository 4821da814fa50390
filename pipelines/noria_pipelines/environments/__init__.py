"""The environments that a workspace has named, for its jobs and its imported models."""
