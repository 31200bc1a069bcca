"""The peak memory of grading a large class, over all its processes. For Linux.

python -m tests.benchmarks.memory [answers] [processes]
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from tests.benchmarks import inputs


def megabytes(process):
    """The proportional set size, which counts a shared page once, with that of its children."""
    with suppress(OSError, TypeError):
        own = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.M)
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for file in lists for child in file.read_text().split()]
        return int(own[1]) / 1024 + sum(map(megabytes, children))
    return 0


def main(count=100_000, jobs=2):
    with tempfile.TemporaryDirectory() as scratch:
        answers = inputs.class_answers(Random(0), count)
        files = inputs.class_files(Path(scratch), "B -> A <- E; A -> J; A -> M", answers)
        command = [sys.executable, "-m", "probalg", "grade", *files, "--jobs", str(jobs)]
        began, peak = time.perf_counter(), 0
        with subprocess.Popen(command) as grading:
            while grading.poll() is None:
                peak = max(peak, megabytes(grading.pid))
                time.sleep(0.2)
    print(f"{count:,} answers: {time.perf_counter() - began:.0f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
