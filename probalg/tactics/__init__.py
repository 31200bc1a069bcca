"""Choosing rules. A tactic can make a step only by asking the kernel."""
