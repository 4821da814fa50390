"""Tells whether a model's traffic, and its accuracy on it, have moved away from what it was tested on."""
