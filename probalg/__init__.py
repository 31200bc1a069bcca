"""Probability algebra with checked, step-by-step derivations."""
