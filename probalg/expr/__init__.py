"""Expressions: the sympy nodes, events, scope, and printing one expression."""
