"""Writes small tables, and runs the tools on them."""

import csv
import json
import subprocess
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


def write(path, *rows, delimiter=","):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def run(command, *more, status=0):
    """Runs a command of plain words. Returns its report, with its messages under "said"."""
    words = [*command.split(), *map(str, more), "--json", "-j1"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return {**json.loads(done.stdout or "{}"), "said": done.stderr}


def refusal(command, *more, status=1):
    return run(command, *more, status=status)["said"]
