"""An assignment's question sheet and solutions, and fresh questions to practise on."""
