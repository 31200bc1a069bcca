"""The questions that a course asks about a graph, each with its worked solution."""
