#!/usr/bin/env -S OMP_NUM_THREADS=1 /usr/bin/python3 -B
"""Judges one run as the hunt would: analyze --json RUN | verify.py MODEL, with MODEL as JSON."""

import json
import sys
import tempfile
from pathlib import Path

from criteria import Trial, check_pulls
from hunt import examine


def main() -> str | None:
    trial = Trial(0, {"model": json.loads(sys.argv[1])}, 0)
    with tempfile.TemporaryDirectory() as folder:
        examine(trial, json.load(sys.stdin)["runs"][0], Path(folder), sweeps=0)
    if not trial.is_ok:
        return f"The run is unreliable: {trial.reasons[0]}"
    return trial.failure or next(check_pulls([trial], 1), None)


if __name__ == "__main__":
    sys.exit(main())
