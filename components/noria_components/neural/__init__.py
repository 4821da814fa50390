"""What the kinds that train a network on images or sound share. Importing this package imports no torch."""
