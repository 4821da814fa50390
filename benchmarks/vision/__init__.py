"""Training on images and sound, on four public sets."""
