"""The methods that rewrite the ONNX networks of a model folder."""
