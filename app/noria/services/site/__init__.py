"""A remote site: a gateway with no other service beside it, which follows listings of a central portal."""
