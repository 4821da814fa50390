"""From a set of images or sounds to the samples that a kind learns from, and the checks on the way."""
