"""What the neural models share: batches, layers, devices and the training loop."""
