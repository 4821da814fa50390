"""Types of problem, registered under the entry point group `noria.kinds`."""
