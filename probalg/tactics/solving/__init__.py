"""Worked solutions: from a model's facts to a number, through the kernel."""
