"""The ready-made capabilities: their quality, and what Noria adds to their libraries."""
