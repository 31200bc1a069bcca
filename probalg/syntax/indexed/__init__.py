"""Reading templates, and problems with blocks and products over an index."""
