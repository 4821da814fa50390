"""Where a shelf's entries are stored, how they are read from files, and how they reach a loaded model."""
