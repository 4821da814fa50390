"""The workspace's graph and what reads it, search by meaning, and a Chinese dictionary."""
