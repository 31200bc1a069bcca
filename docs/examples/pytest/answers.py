"""What a student hands in."""

posterior = "P(E | H) P(H) / sum_h P(E | h) P(h)"

proof = """
P(A | B) = P(A, B) / P(B)         (definition)
         = P(B | A) P(A) / P(B)   (product rule)
"""
