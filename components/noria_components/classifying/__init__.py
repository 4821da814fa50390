"""Classifies images and sounds: a head on frozen vectors first, then networks that are fine-tuned."""
