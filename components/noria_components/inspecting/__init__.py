"""Reads, describes and cuts ONNX graphs."""
