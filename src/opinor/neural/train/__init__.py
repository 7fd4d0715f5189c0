"""Training for the neural scorer. It needs PyTorch, which inference never imports."""
