"""Importing a model, and optimising a version. Each is a training, with a run of `optimise_model`."""
