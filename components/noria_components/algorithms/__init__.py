"""Learners for tables, registered under the entry point group `noria.algorithms`."""
