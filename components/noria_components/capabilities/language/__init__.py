"""Capabilities that read Chinese and English text, and the text models that other groups share."""
