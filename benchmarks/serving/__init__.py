"""The gateway beside its peers, on the same models in one run."""
