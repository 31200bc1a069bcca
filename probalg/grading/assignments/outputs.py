"""Writing what is made from an assignment, without harm to what it was made from."""

import os
from collections.abc import Sequence
from pathlib import Path

from probalg.errors import OutputError


def check_distinct(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    for i, file in enumerate(outputs):
        if not os.path.isdir(file.parent):
            raise OutputError(f"cannot write {file}: there is no folder {file.parent}")
        if os.path.exists(file) and any(os.path.exists(f) and file.samefile(f) for f in inputs):
            raise OutputError(f"cannot write {file}: it is one of the inputs")
        if os.path.realpath(file) in map(os.path.realpath, outputs[:i]):
            raise OutputError(f"cannot write {file}: it is named for two outputs")
