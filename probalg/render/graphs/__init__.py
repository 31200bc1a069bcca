"""The worked solutions to questions about graphs. Each starts with its answer."""
