"""Prints the result file of counts.mk from its runs' files: the CPU, and then a line for each."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from count_scores import matches


def main(paths: list[Path]) -> None:
    cpu = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    print(json.dumps({"cpu": cpu and cpu[1], "threads": 1}))
    first_atoms = None
    for path in paths:
        run = json.loads(path.read_text(), parse_float=lambda text: round(float(text), 4))
        if run["task"] == "tumours":
            atoms = np.load(path.parent / "atoms.npy")
            if first_atoms is None:
                first_atoms = atoms
            else:
                run["shared_with_first_seed"] = len(matches(atoms, first_atoms))
        print(json.dumps(run))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
