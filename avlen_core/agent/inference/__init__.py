"""Running networks on arrays: in PyTorch, or in ONNX Runtime with a cache of graphs."""
