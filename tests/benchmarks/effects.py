"""Random effects, each against another algorithm's verdict and a true causal model.

python -m tests.benchmarks.effects [graphs]
"""

import sys
from collections import Counter
from random import Random

from tests.effects import agrees_with_the_truth

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(dict(Counter(agrees_with_the_truth(Random(seed)) for seed in range(count))))
