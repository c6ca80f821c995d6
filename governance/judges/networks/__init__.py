"""The neural networks. Only this package imports PyTorch, and only the model process imports it."""
