"""Pretrained encoders: which there are, how each is fetched and exported, and the cache of their vectors."""
