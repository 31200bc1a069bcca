"""The examples for each autograder, run as that autograder documents it."""

import json
import runpy
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from probalg import Incorrect

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
RIGHT, HALF = "P(E|H) P(H) / sum_h P(E|h) P(h)", "P(E|H) P(H)"
NUMERATOR = "P(B) sum_{e,a} P(e) P(a|B,e) P(J|a) P(M|a)"


def test_gradescope(tmp_path, monkeypatch):
    for folder in ("submission", "results"):
        (tmp_path / folder).mkdir()
    (tmp_path / "submission" / "q1.txt").write_text(NUMERATOR + "\r\n", "utf-8-sig")
    monkeypatch.setattr(sys, "argv", ["grade.py", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "gradescope" / "grade.py"), run_name="__main__")
    tests = json.loads((tmp_path / "results" / "results.json").read_text())["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(1.5, 3), (0, 1)]
    assert "blank" in tests[1]["output"]


def test_prairielearn():
    server = runpy.run_path(str(EXAMPLES / "prairielearn" / "server.py"))

    def submitted(answer):
        data = defaultdict(dict, raw_submitted_answers={"answer": answer})
        server["generate"](data)
        server["parse"](data)
        if not data["format_errors"]:
            server["grade"](data)
        return json.loads(json.dumps(data))

    half = submitted(NUMERATOR)
    assert half["score"] == half["partial_scores"]["answer"]["score"] == 0.5
    assert submitted(half["correct_answers"]["formula"])["score"] == 1
    assert "score" not in submitted("P(B")


def test_pytest(tmp_path):
    shutil.copytree(EXAMPLES / "pytest", tmp_path, dirs_exist_ok=True)
    with (tmp_path / "answers.py").open("a") as answers:
        answers.write(f"posterior = {HALF!r}\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "only proportional" in printed
    assert "1 failed, 1 passed" in printed


@pytest.mark.parametrize(("answer", "points"), [(RIGHT, 2), (HALF, 1), ("P(H)", 0), (None, 0)])
def test_otter(answer, points, monkeypatch):
    cases = []

    def test_case(points, hidden=False):
        return lambda function: cases.append((points, function))

    monkeypatch.setitem(sys.modules, "otter.test_files", SimpleNamespace(test_case=test_case))
    source = (EXAMPLES / "otter" / "tests" / "q1.py").read_text()
    exec(source, {})
    earned = 0
    for worth, function in cases:
        with suppress(AssertionError):
            function(q1=answer)
            earned += worth
    assert earned == points


@pytest.mark.parametrize(("answer", "points"), [(RIGHT, [1, 2]), (HALF, [0, 1]), ("((", [0, 0])])
def test_nbgrader(answer, points, capsys):
    cells = json.loads((EXAMPLES / "nbgrader" / "homework.ipynb").read_text())["cells"]
    names, earned = {}, []
    for cell in cells:
        *lines, last = (line for line in cell["source"] if not line.startswith("#"))
        marks = cell["metadata"]["nbgrader"]
        if marks["solution"]:
            names["answer"] = answer
            continue
        exec("".join(lines), names)
        try:
            value = eval(last, names)
        except Incorrect:
            value = 0
        earned += [marks["points"] if value is None else value] if marks["grade"] else []
    assert earned == points
    assert not capsys.readouterr().err
