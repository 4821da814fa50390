"""The loop: a published model is retrained on what it has been asked, and gated."""
