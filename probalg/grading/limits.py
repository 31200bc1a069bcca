"""How large an answer may be. The limits of reading and of evaluation hold as well."""

LONGEST_ANSWER = 10_000  # characters
MOST_TERMS = 300  # probabilities and sums in one formula, with every range written out
# A question whose own answer is long allows this many times as much.
HEADROOM = 5

LONGEST_WORKING = 30_000  # characters
MOST_LINES = 100
MOST_TERMS_IN_WORKING = 1_000

# Past this, no proof is searched for, and what evaluation cannot settle is undecided.
MOST_TERMS_TO_PROVE = 60
MOST_DIGITS_OF_A_VALUE = 4_000  # of arithmetic, once it is multiplied out
