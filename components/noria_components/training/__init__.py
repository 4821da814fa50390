"""From a table to a model folder: features, search, ensemble and scores."""
