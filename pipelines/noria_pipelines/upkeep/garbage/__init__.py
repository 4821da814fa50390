"""Finding what nothing refers to. Each finder yields its waste while it holds the locks that it needs."""
