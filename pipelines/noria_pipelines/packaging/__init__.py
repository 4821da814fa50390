"""Wraps a model folder for MLflow, for BentoML and as a wheel. All three answer through the one runtime."""
