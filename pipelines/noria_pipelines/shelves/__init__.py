"""A model's shelf: the entries that its workspace adds and deletes while it serves."""
