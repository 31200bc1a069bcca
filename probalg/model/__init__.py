"""Models: graphs, independence statements, and whether a statement follows."""
