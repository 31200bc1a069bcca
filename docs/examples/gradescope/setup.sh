#!/usr/bin/env bash
# Put a wheel of probalg (`python -m build --wheel`) in the zip, beside this file.
# Choose a base image that offers Python 3.11 or later, and name that version here.
set -euo pipefail
apt-get install -y python3.11 python3.11-venv
python3.11 -m venv /autograder/venv
/autograder/venv/bin/pip install /autograder/source/probalg-*.whl
