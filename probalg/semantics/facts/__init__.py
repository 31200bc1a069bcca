"""What a model's numbers determine. It loads numpy, so import it late."""
