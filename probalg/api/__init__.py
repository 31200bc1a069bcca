"""The public calls and results: plain data, joined with reading and display."""
