"""Nodes: the machines that jobs run on."""
