"""The market: listings, their keys, and the gateway that serves them."""
