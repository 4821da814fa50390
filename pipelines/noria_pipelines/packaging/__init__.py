"""Wraps a model folder for MLflow and for BentoML. Both wrappers answer through the one runtime."""
