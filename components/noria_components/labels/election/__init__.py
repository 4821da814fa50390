"""From several people's votes on an item to one label, with a confidence."""
